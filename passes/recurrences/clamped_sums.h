#ifndef PASSES_RECURRENCES_CLAMPED_SUMS_H_
#define PASSES_RECURRENCES_CLAMPED_SUMS_H_

#include "vplan/analysis/recurrences.h"

namespace vplan {

// Any cycle of additions, minima, maxima and selects is one of the `Clamps`, and has a scan.
// Kadane's `s = max(x, s + x)` is such a cycle, and so is the level of a tank that can run over.
//
// Lanes add up terms that the source never would. If those are small, the sums have room past the
// bounds, and the `add` says so by `nsw`. Else they must saturate, which takes a lone bound of
// zero.
//
// Gives the new step, or null if the cycle is not of that kind.
VPValue* BuildClampedSum(const Cycle& cycle);

// A sum that starts again where it was negative, as in Kadane's algorithm, is clamped before it is
// raised. This carries the clamped value in a new phi, which is then a clamped sum.
//
//   c = max(x, c + x),  or  c = max(c, 0) + x    =>    c = t + x;  t = max(c, 0)
bool ClampLast(const Cycle& cycle);

}  // namespace vplan

#endif  // PASSES_RECURRENCES_CLAMPED_SUMS_H_
