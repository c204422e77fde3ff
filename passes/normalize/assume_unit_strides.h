#ifndef PASSES_NORMALIZE_ASSUME_UNIT_STRIDES_H_
#define PASSES_NORMALIZE_ASSUME_UNIT_STRIDES_H_

#include "passes/pass.h"
#include "vplan/ir/skeleton.h"

namespace vplan {

// Guards that a stride known only at run time is one element, as it mostly is in `x[i * incx]`.
// A walk down a column, `m[i * width + x]`, is left alone: its stride is hardly ever one.
PassResult AssumeUnitStrides(const Skeleton& skeleton, const PassContext& context);

}  // namespace vplan

#endif  // PASSES_NORMALIZE_ASSUME_UNIT_STRIDES_H_
