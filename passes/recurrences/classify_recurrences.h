#ifndef PASSES_RECURRENCES_CLASSIFY_RECURRENCES_H_
#define PASSES_RECURRENCES_CLASSIFY_RECURRENCES_H_

#include "passes/pass.h"

namespace vplan {

// Gives each phi of the vector loop its role, and puts its cycle into the one form that `widen`
// expects for that role. A reduction's conditions move off the cycle, onto what it adds:
//
//   %next = select %c, (add %sum, %x), %sum    =>    %next = add %sum, (select %c, %x, 0)
//
// selections.h, scans.h, saturating_sums.h, plain_cycles.h and serial_cycles.h give the others.
PassResult ClassifyRecurrences(VPlan& plan, const PassContext& context);

}  // namespace vplan

#endif  // PASSES_RECURRENCES_CLASSIFY_RECURRENCES_H_
