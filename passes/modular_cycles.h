#ifndef PASSES_MODULAR_CYCLES_H_
#define PASSES_MODULAR_CYCLES_H_

#include "vplan/analysis/recurrences.h"

namespace vplan {

// Where a cycle keeps only the low bits of its arithmetic, as when C promotes a narrow variable to
// `int`, gives the loop a new phi that does the arithmetic at that width, free of casts and masks.
// The old one is then no cycle. Says whether it could.
//
//   s = (s + x) & 1023    =>    t += trunc x;  s = zext t & 1023
bool NarrowCycle(const Cycle& cycle);

}  // namespace vplan

#endif  // PASSES_MODULAR_CYCLES_H_
