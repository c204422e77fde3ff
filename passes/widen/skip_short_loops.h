#ifndef PASSES_WIDEN_SKIP_SHORT_LOOPS_H_
#define PASSES_WIDEN_SKIP_SHORT_LOOPS_H_

#include "passes/pass.h"

namespace vplan {

// Sends trip counts below the candidate's break-even point straight to the scalar loop. They would
// not earn back the guards, a masked tail or the final reduction.
PassResult SkipShortLoops(VPlan& plan, const PassContext& context);

}  // namespace vplan

#endif  // PASSES_WIDEN_SKIP_SHORT_LOOPS_H_
