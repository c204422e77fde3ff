#ifndef PASSES_RECURRENCES_ORDERED_EXTREMES_H_
#define PASSES_RECURRENCES_ORDERED_EXTREMES_H_

#include "vplan/ir/skeleton.h"

namespace vplan {

// Simplifies a minimum or maximum that replaces a NaN by the first number, as Fortran's `maxval`
// and `minloc` do. Once it is a number it stays one, so a guard on its start settles the test for
// the whole loop. The same goes for a flag that marks the first element. Says whether it could.
//
//   m = x > m || (isnan(m) && !isnan(x)) ? x : m    =>    guard !isnan(m)
//                                                         m = x > m || false ? x : m
bool AssumeOrderedExtremes(const Skeleton& skeleton);

}  // namespace vplan

#endif  // PASSES_RECURRENCES_ORDERED_EXTREMES_H_
