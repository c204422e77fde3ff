#ifndef PASSES_MEMORY_PROMOTE_INVARIANT_STORES_H_
#define PASSES_MEMORY_PROMOTE_INVARIANT_STORES_H_

#include "passes/pass.h"
#include "vplan/ir/skeleton.h"

namespace vplan {

// Keeps a variable that lives at an invariant address in a loop phi, once the guards have shown
// that nothing else in the loop touches it. `*sum += a[i]` is then a reduction, stored once.
PassResult PromoteInvariantStores(const Skeleton& skeleton, const PassContext& context);

}  // namespace vplan

#endif  // PASSES_MEMORY_PROMOTE_INVARIANT_STORES_H_
