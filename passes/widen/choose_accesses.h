#ifndef PASSES_WIDEN_CHOOSE_ACCESSES_H_
#define PASSES_WIDEN_CHOOSE_ACCESSES_H_

#include "passes/pass.h"

namespace vplan {

// Gives each load, store and call of a vector loop its {access}: uniform, consecutive or reversed
// where the address and the target allow it, and else the cheapest of an interleaved access, a
// gather or scatter, and a scalar access per lane.
PassResult ChooseAccesses(VPlan& plan, const PassContext& context);

}  // namespace vplan

#endif  // PASSES_WIDEN_CHOOSE_ACCESSES_H_
