#ifndef PASSES_ASSUME_UNIT_STRIDES_H_
#define PASSES_ASSUME_UNIT_STRIDES_H_

#include "passes/pass.h"

namespace vplan {

// Guards that a stride known only at run time is one element, as it mostly is in `x[i * incx]`.
// A walk down a column, `m[i * width + x]`, is left alone: its stride is hardly ever one.
PassResult AssumeUnitStrides(VPlan& plan, const PassContext& context);

}  // namespace vplan

#endif  // PASSES_ASSUME_UNIT_STRIDES_H_
