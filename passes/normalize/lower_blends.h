#ifndef PASSES_NORMALIZE_LOWER_BLENDS_H_
#define PASSES_NORMALIZE_LOWER_BLENDS_H_

#include "passes/pass.h"

namespace vplan {

// Turns each blend into a chain of selects, so that later passes meet one spelling of a choice.
//
//   %v = blend %a, %m, %b, %n, %c    =>    %v = select %n, %c, (select %m, %b, %a)
PassResult LowerBlends(VPlan& plan, const PassContext& context);

}  // namespace vplan

#endif  // PASSES_NORMALIZE_LOWER_BLENDS_H_
