#ifndef PASSES_MEMORY_GROUP_ACCESSES_H_
#define PASSES_MEMORY_GROUP_ACCESSES_H_

#include "passes/pass.h"

namespace vplan {

// Finds loads, or stores, to the fields of one record per iteration, as `p[i].x` and `p[i].y`, and
// moves them together: loads to the first of them, stores to the last. Each gets its {record-
// group}, {fields} and {field}. `choose-accesses` decides whether a group becomes one wide access.
PassResult GroupAccesses(VPlan& plan, const PassContext& context);

}  // namespace vplan

#endif  // PASSES_MEMORY_GROUP_ACCESSES_H_
