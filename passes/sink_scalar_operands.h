#ifndef PASSES_SINK_SCALAR_OPERANDS_H_
#define PASSES_SINK_SCALAR_OPERANDS_H_

#include "passes/pass.h"

namespace vplan {

// Moves scalar work that only one replicate region needs into it, so that
// masked-off lanes skip it. Where users outside take only the first lane, they
// get a uniform clone.
//
//   %p = gep %a, %steps                       %p0 = gep %a, %first
//   %p0 = extract %p, 0                 =>    <xVFxUF> { %p = gep %a, %steps;
//   store %x, %p } <xVFxUF> { store %x, %p }
PassResult SinkScalarOperands(VPlan& plan, const PassContext& context);

}  // namespace vplan

#endif  // PASSES_SINK_SCALAR_OPERANDS_H_
