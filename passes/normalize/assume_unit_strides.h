#ifndef PASSES_NORMALIZE_ASSUME_UNIT_STRIDES_H_
#define PASSES_NORMALIZE_ASSUME_UNIT_STRIDES_H_

#include "passes/pass.h"
#include "vplan/ir/skeleton.h"

namespace vplan {

// Guards that a stride known only at run time has its likely value: the size of what one iteration
// touches. That is one element in `x[i * incx]`, and four bytes where a pixel's four channels are
// written and then `out += step`. The pitch of a picture is left alone: a walk down a column,
// `m[i * width + x]`, or over rows of a block, hardly ever has such a stride.
PassResult AssumeUnitStrides(const Skeleton& skeleton, const PassContext& context);

}  // namespace vplan

#endif  // PASSES_NORMALIZE_ASSUME_UNIT_STRIDES_H_
