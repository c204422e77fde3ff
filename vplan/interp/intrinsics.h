// Intrinsics and calls, on one lane.

#ifndef VPLAN_INTERP_INTRINSICS_H_
#define VPLAN_INTERP_INTRINSICS_H_

#include <cstdint>

#include "vplan/interp/operation.h"

namespace vplan::interp {

// No argument is poison. An intrinsic whose result LLVM does not pin down, such as `exp`, counts as
// an unknown function.
Lane ApplyIntrinsic(const Operation& operation, Arguments arguments);

// What an unknown function returns: a small whole number, so that sums of them are exact.
Lane UnknownResult(const Operation& operation, uint64_t digest);

uint64_t Digest(uint64_t seed, Arguments arguments);

// The result of floating-point arithmetic. LLVM leaves a NaN's sign and payload open, so all NaNs
// become one.
Lane Computed(const llvm::APFloat& number);

}  // namespace vplan::interp

#endif  // VPLAN_INTERP_INTRINSICS_H_
