#ifndef PASSES_LOWER_SINK_SCALAR_OPERANDS_H_
#define PASSES_LOWER_SINK_SCALAR_OPERANDS_H_

#include "passes/pass.h"

namespace vplan {

// Moves scalar work that only one replicate region needs into it, so that masked-off lanes skip it.
// Users outside that take only the first lane get a scalar copy of their own.
//
//   %p = gep %a, %steps                %p0 = gep %a, %first
//   %p0 = extract %p, 0          =>    <xVFxUF> { %p = gep %a, %steps
//   <xVFxUF> { store %x, %p }                     store %x, %p }
PassResult SinkScalarOperands(VPlan& plan, const PassContext& context);

}  // namespace vplan

#endif  // PASSES_LOWER_SINK_SCALAR_OPERANDS_H_
