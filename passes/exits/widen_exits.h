#ifndef PASSES_EXITS_WIDEN_EXITS_H_
#define PASSES_EXITS_WIDEN_EXITS_H_

#include "passes/pass.h"

namespace vplan {

// Makes a widened loop with early exits fast. As `widen` leaves it, the loop gives up at the first
// page boundary, and tests each exit by itself. This pass joins the tests, and carries on past a
// boundary after a probe: if none of the lanes before it leaves, the source reaches the next page.
//
//   if (a block crosses a page) probe, and perhaps leave
//   load ahead; leave if any lane does
//   the rest of the body
//
// A loop that only searches also starts with a few scalar tests and a single vector, and hands the
// scalar loop the very iteration that leaves.
PassResult WidenExits(VPlan& plan, const PassContext& context);

}  // namespace vplan

#endif  // PASSES_EXITS_WIDEN_EXITS_H_
