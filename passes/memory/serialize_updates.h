#ifndef PASSES_MEMORY_SERIALIZE_UPDATES_H_
#define PASSES_MEMORY_SERIALIZE_UPDATES_H_

#include "passes/pass.h"
#include "vplan/ir/skeleton.h"

namespace vplan {

// Keeps indirect updates such as `bins[index[i]] += x` exact, though their indices may repeat: from
// the loads to the stores they run one lane after the other. What feeds them is still vectorized.
PassResult SerializeUpdates(const Skeleton& skeleton, const PassContext& context);

}  // namespace vplan

#endif  // PASSES_MEMORY_SERIALIZE_UPDATES_H_
