#ifndef PASSES_RECURRENCES_EXTREMES_H_
#define PASSES_RECURRENCES_EXTREMES_H_

#include "vplan/ir/block.h"

namespace vplan {

// Unties a minimum and a maximum that the source updates in the two arms of an `else if`. While the
// minimum is not above the maximum, no element beats both, so neither need ask about the other.
//
//   if (x < lo) lo = x; else if (x > hi) hi = x;    =>    if (x < lo) lo = x;  if (x > hi) hi = x;
void UntieExtremes(VPRegionBlock& loop);

}  // namespace vplan

#endif  // PASSES_RECURRENCES_EXTREMES_H_
