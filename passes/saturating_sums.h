#ifndef PASSES_SATURATING_SUMS_H_
#define PASSES_SATURATING_SUMS_H_

#include "vplan/analysis/recurrences.h"

namespace vplan {

// A sum that moves only toward a bound, where it sticks, ends at the bound or at the plain sum,
// whichever comes first. Gives the loop a new phi for the plain sum, too wide to wrap, and leaves
// the old one unused. Says whether it could.
//
//   s = min(s + x, 255)    =>    t += x;  and after the loop  s += min(t, 255 - s)
bool UnsaturateSum(const Cycle& cycle);

}  // namespace vplan

#endif  // PASSES_SATURATING_SUMS_H_
