#ifndef PASSES_MEMORY_CHECKED_INDICES_H_
#define PASSES_MEMORY_CHECKED_INDICES_H_

#include "vplan/analysis/dependences.h"

namespace vplan {

// An invariant that `index` is below, as an unsigned number, wherever an access of `stream` runs.
// The source tests that by a mask or by an exit, as `at()` and `assert` do. Null if there is none.
VPValue* CheckedSize(VPValue* index, const Stream& stream, const VPRegionBlock& loop);

// An invariant plus a constant.
struct Limit {
  VPValue* value;
  int offset = 0;
};

// As a signed number, `index` is at most the greatest of these, or at least the least of them. The
// source clamps it by minima, maxima and choices. Empty if it does not on that side.
llvm::SmallVector<Limit> ClampLimits(VPValue* index, bool is_upper, const VPRegionBlock& loop);

}  // namespace vplan

#endif  // PASSES_MEMORY_CHECKED_INDICES_H_
