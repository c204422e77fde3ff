#ifndef PASSES_EXITS_LEAVE_BEFORE_LOADS_H_
#define PASSES_EXITS_LEAVE_BEFORE_LOADS_H_

#include "passes/pass.h"
#include "vplan/ir/skeleton.h"

namespace vplan {

// An exit cannot wait for a load that runs only under a condition, since that may fault in the
// lanes after the exit. So a loop that resumes leaves wherever the condition holds, and the scalar
// loop looks at the rest. The vector loop then skips quickly from one candidate to the next.
//
//   if (tags[i] == tag && keys[i] == key) break;    =>    if (tags[i] == tag) side exit;
PassResult LeaveBeforeLoads(const Skeleton& skeleton, const PassContext& context);

}  // namespace vplan

#endif  // PASSES_EXITS_LEAVE_BEFORE_LOADS_H_
