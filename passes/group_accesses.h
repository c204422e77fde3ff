#ifndef PASSES_GROUP_ACCESSES_H_
#define PASSES_GROUP_ACCESSES_H_

#include "passes/pass.h"

namespace vplan {

// Finds loads, or stores, to the fields of one record per iteration, and brings them together:
// loads at the first of them, stores at the last. Each gets its {group}, {factor} and {offset}.
// Whether a group becomes one wide access is decided per candidate.
PassResult GroupAccesses(VPlan& plan, const PassContext& context);

}  // namespace vplan

#endif  // PASSES_GROUP_ACCESSES_H_
