#ifndef PASSES_WIDEN_FOLD_TAIL_H_
#define PASSES_WIDEN_FOLD_TAIL_H_

#include "passes/pass.h"

namespace vplan {

// Masks a loop that is to run its last, partial vector itself: lanes past the limit access nothing
// and add nothing to a recurrence.
//
//   store %x, %p    =>    store %x, %p if (icmp ult %iv, %limit)
PassResult FoldTail(VPlan& plan, const PassContext& context);

}  // namespace vplan

#endif  // PASSES_WIDEN_FOLD_TAIL_H_
