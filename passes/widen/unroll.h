#ifndef PASSES_WIDEN_UNROLL_H_
#define PASSES_WIDEN_UNROLL_H_

#include "passes/pass.h"

namespace vplan {

// Splits each vector in and around a vector loop into UF parts, which fit the machine's registers.
// All parts of a recipe come before the next recipe, so lanes still run in lockstep.
//
//   %x = load %p : <8 x i32>         %x0 = load %p : <4 x i32>
//   %s = reduce %x             =>    %x1 = load (%p + 16) : <4 x i32>
//                                    %s = reduce (%x0 + %x1)
PassResult Unroll(VPlan& plan, const PassContext& context);

}  // namespace vplan

#endif  // PASSES_WIDEN_UNROLL_H_
