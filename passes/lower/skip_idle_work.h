#ifndef PASSES_LOWER_SKIP_IDLE_WORK_H_
#define PASSES_LOWER_SKIP_IDLE_WORK_H_

#include "passes/pass.h"

namespace vplan {

// Branches around work that no lane needs. The scalar loop pays for a rare, costly case only when
// it occurs, and a vector loop that paid for it every time could be the slower one. Where all lanes
// agree, this gives the source's own branch back.
//
//   %y = sqrt %x                       if (any %m) { %y = sqrt %x }
//   %z = select %m, %y, %x      =>     %z = select %m, (phi %y, poison), %x
PassResult SkipIdleWork(VPlan& plan, const PassContext& context);

}  // namespace vplan

#endif  // PASSES_LOWER_SKIP_IDLE_WORK_H_
