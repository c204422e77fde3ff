#ifndef PASSES_MEMORY_COLLECT_GUARDS_H_
#define PASSES_MEMORY_COLLECT_GUARDS_H_

#include "passes/pass.h"
#include "vplan/ir/skeleton.h"

namespace vplan {

// Adds a run-time alias check for each pair of streams that may overlap, or refuses the loop if
// there is no such check. The plan's separations then record which alias classes are apart. Any
// other dependence of unknown distance is safe as long as its two accesses keep their order.
PassResult CollectGuards(const Skeleton& skeleton, const PassContext& context);

}  // namespace vplan

#endif  // PASSES_MEMORY_COLLECT_GUARDS_H_
