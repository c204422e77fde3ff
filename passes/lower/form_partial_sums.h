#ifndef PASSES_LOWER_FORM_PARTIAL_SUMS_H_
#define PASSES_LOWER_FORM_PARTIAL_SUMS_H_

#include "passes/pass.h"

namespace vplan {

// Sums narrow products, absolute differences and elements into fewer, wider lanes, where the target
// has an instruction that does so. The elements are then never extended.
//
//   %next = add %sum, (mul (zext %a), (sext %b))    =>    %next = dot signed-b %sum, %a, %b
PassResult FormPartialSums(VPlan& plan, const PassContext& context);

}  // namespace vplan

#endif  // PASSES_LOWER_FORM_PARTIAL_SUMS_H_
