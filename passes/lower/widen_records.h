#ifndef PASSES_LOWER_WIDEN_RECORDS_H_
#define PASSES_LOWER_WIDEN_RECORDS_H_

#include "passes/pass.h"

namespace vplan {

// Works on whole records where all fields of a store group are computed alike, as in a
// hand-unrolled loop or an array of complex numbers. The fields are then never taken apart and put
// together.
//
//   %x, %y = load-group %p                         %xy = load %p
//   store-group (fmul %x, %a), (fmul %y, %b)  =>   store (fmul %xy, <a, b, a, b...>)
PassResult WidenRecords(VPlan& plan, const PassContext& context);

}  // namespace vplan

#endif  // PASSES_LOWER_WIDEN_RECORDS_H_
