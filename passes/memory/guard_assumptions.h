#ifndef PASSES_MEMORY_GUARD_ASSUMPTIONS_H_
#define PASSES_MEMORY_GUARD_ASSUMPTIONS_H_

#include "passes/pass.h"
#include "vplan/ir/skeleton.h"

namespace vplan {

// Adds the run-time alias checks that `assume-invariants` has left open: no store of the loop may
// touch a load that was hoisted, and no access at all a variable that became a phi. A loop with no
// trip count gets a limit that ends it before it would reach them.
PassResult GuardAssumptions(const Skeleton& skeleton, const PassContext& context);

}  // namespace vplan

#endif  // PASSES_MEMORY_GUARD_ASSUMPTIONS_H_
