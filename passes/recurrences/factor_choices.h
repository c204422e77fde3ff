#ifndef PASSES_RECURRENCES_FACTOR_CHOICES_H_
#define PASSES_RECURRENCES_FACTOR_CHOICES_H_

#include "vplan/ir/plan.h"

namespace vplan {

// Where both arms of a branch hold a contest with the same variable, chooses the candidate first
// and holds one contest. `std::minmax_element` orders each pair of elements in this way.
//
//   c ? min(a, low) : min(b, low)    =>    min(c ? a : b, low)
void FactorChoices(VPRegionBlock& loop);

}  // namespace vplan

#endif  // PASSES_RECURRENCES_FACTOR_CHOICES_H_
