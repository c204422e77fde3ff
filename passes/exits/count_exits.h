#ifndef PASSES_EXITS_COUNT_EXITS_H_
#define PASSES_EXITS_COUNT_EXITS_H_

#include "passes/pass.h"
#include "vplan/ir/skeleton.h"

namespace vplan {

// Replaces an exit that compares counters and bounds by a limit on the vector loop. LLVM has no
// trip count where the bound was reloaded, or where the counter could step over it and wrap, as in
// `for (size_t i = 0; i + 2 < n; i += 3)`. A lower bound on the trip count is enough here, since
// the scalar loop runs the rest. So a counter may also pause, as the end of a `std::vector` does
// while a filter appends to it. A step that is known only at run time is guarded to be 1.
PassResult CountExits(const Skeleton& skeleton, const PassContext& context);

}  // namespace vplan

#endif  // PASSES_EXITS_COUNT_EXITS_H_
