#ifndef PASSES_MEMORY_FIND_DIVIDED_ACCESSES_H_
#define PASSES_MEMORY_FIND_DIVIDED_ACCESSES_H_

#include "passes/pass.h"
#include "vplan/ir/skeleton.h"

namespace vplan {

// Marks the accesses whose address moves on only once in 2, 4... 64 iterations. These are loads
// such as `valid[i / 8]`, and updates that pack a bit per iteration, such as `words[i / 64] |= flag
// << i % 64`, or that set and clear one. A vector then needs one access per element, not one per
// lane.
PassResult FindDividedAccesses(const Skeleton& skeleton, const PassContext& context);

}  // namespace vplan

#endif  // PASSES_MEMORY_FIND_DIVIDED_ACCESSES_H_
