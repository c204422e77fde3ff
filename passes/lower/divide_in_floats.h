#ifndef PASSES_LOWER_DIVIDE_IN_FLOATS_H_
#define PASSES_LOWER_DIVIDE_IN_FLOATS_H_

#include "passes/pass.h"

namespace vplan {

// Divides vectors of integers in floating point where the target has no faster way. That is exact:
// a quotient that is not whole lies farther from a whole number than rounding can move it, as long
// as the format has a few more bits than the operands.
//
//   sdiv %a, %b : <8 x i32>    =>    fptosi (fdiv (sitofp %a : <8 x double>), (sitofp %b))
PassResult DivideInFloats(VPlan& plan, const PassContext& context);

}  // namespace vplan

#endif  // PASSES_LOWER_DIVIDE_IN_FLOATS_H_
