#ifndef PASSES_RECURRENCES_SATURATING_SUMS_H_
#define PASSES_RECURRENCES_SATURATING_SUMS_H_

#include "vplan/analysis/recurrences.h"

namespace vplan {

// A sum that only grows toward a bound and then stays there ends as the lesser of the bound and the
// plain sum. So this gives the loop a new phi for the plain sum, too wide to wrap, and clamps once
// after the loop. Returns whether the cycle is such a sum.
//
//   s = min(s + x, 255)    =>    t += x;  and after the loop  s += min(t, 255 - s)
bool UnsaturateSum(const Cycle& cycle);

}  // namespace vplan

#endif  // PASSES_RECURRENCES_SATURATING_SUMS_H_
