#ifndef PASSES_SERIALIZE_UPDATES_H_
#define PASSES_SERIALIZE_UPDATES_H_

#include "passes/pass.h"

namespace vplan {

// Keeps indirect updates such as `bins[index[i]] += x` exact, though their indices may repeat: from
// the loads to the stores they run one lane after the other. What feeds them is still vectorized.
PassResult SerializeUpdates(VPlan& plan, const PassContext& context);

}  // namespace vplan

#endif  // PASSES_SERIALIZE_UPDATES_H_
