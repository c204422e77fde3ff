#ifndef PASSES_RECURRENCES_STICKY_NANS_H_
#define PASSES_RECURRENCES_STICKY_NANS_H_

#include "vplan/ir/overlays.h"

namespace vplan {

// Splits a minimum or maximum that keeps a NaN into two selections that have a vector form: the
// best number, and the last NaN. Says whether it could.
//
//   m = x < m || isnan(x) ? x : m    =>    best = x < best ? x : best;  nan = isnan(x) ? x : nan
//                                          and after the loop  m = isnan(nan) ? nan : best
bool SplitOffNans(VPLoopPhiRecipe& phi);

}  // namespace vplan

#endif  // PASSES_RECURRENCES_STICKY_NANS_H_
