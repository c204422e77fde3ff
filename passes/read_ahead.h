#ifndef PASSES_READ_AHEAD_H_
#define PASSES_READ_AHEAD_H_

#include "passes/pass.h"

namespace vplan {

// Marks the loads that must run for lanes past an exit, since they decide whether to leave. `widen`
// keeps them within pages that the source is sure to touch. Refuses a loop whose exits depend on
// anything else that may trap.
PassResult ReadAhead(VPlan& plan, const PassContext& context);

}  // namespace vplan

#endif  // PASSES_READ_AHEAD_H_
