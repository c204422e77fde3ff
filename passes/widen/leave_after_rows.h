#ifndef PASSES_WIDEN_LEAVE_AFTER_ROWS_H_
#define PASSES_WIDEN_LEAVE_AFTER_ROWS_H_

#include "passes/pass.h"

namespace vplan {

// A section that runs a whole row leaves nothing to the sections after it. This leads it straight
// to the loop's exit, past all their tests.
//
//   row -> main -> last -> tail -> exit    =>    row -> exit
PassResult LeaveAfterRows(VPlan& plan, const PassContext& context);

}  // namespace vplan

#endif  // PASSES_WIDEN_LEAVE_AFTER_ROWS_H_
