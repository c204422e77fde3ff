#ifndef PASSES_MEMORY_MERGE_ACCESSES_H_
#define PASSES_MEMORY_MERGE_ACCESSES_H_

#include "passes/pass.h"

namespace vplan {

// Leaves one load and one store for each address, where nothing that may alias stands between. A
// load that follows a masked store cannot be forwarded from it, and waits for the cache.
//
//   store %a, %p if %m          %old = load %p
//   %x = load %p          =>    %x = select %m, %a, %old
//   store %b, %p if %n          store (select %n, %b, %a), %p if (%m | %n)
PassResult MergeAccesses(VPlan& plan, const PassContext& context);

}  // namespace vplan

#endif  // PASSES_MEMORY_MERGE_ACCESSES_H_
