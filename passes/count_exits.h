#ifndef PASSES_COUNT_EXITS_H_
#define PASSES_COUNT_EXITS_H_

#include "passes/pass.h"

namespace vplan {

// Replaces an exit that is taken when two counters meet, or one meets a bound, by a limit on the
// vector loop. LLVM has no trip count for such a loop if a counter could step over the end and
// wrap, as in `for (size_t i = 0; i + 2 < n; i += 3)`. We need only a number of iterations that are
// sure to stay, since the scalar loop runs the rest.
PassResult CountExits(VPlan& plan, const PassContext& context);

}  // namespace vplan

#endif  // PASSES_COUNT_EXITS_H_
