#ifndef PASSES_EXITS_COUNT_EXITS_H_
#define PASSES_EXITS_COUNT_EXITS_H_

#include "passes/pass.h"
#include "vplan/ir/skeleton.h"

namespace vplan {

// Replaces an exit that compares two counters, or a counter and a bound, by a limit on the vector
// loop. LLVM has no trip count for a loop whose counter could step over its end and wrap, as in
// `for (size_t i = 0; i + 2 < n; i += 3)`. A lower bound on the trip count is enough here, since
// the scalar loop runs the rest.
PassResult CountExits(const Skeleton& skeleton, const PassContext& context);

}  // namespace vplan

#endif  // PASSES_EXITS_COUNT_EXITS_H_
