// Rewrites that turn a cycle into plain integer arithmetic, which the other forms can take.

#ifndef PASSES_RECURRENCES_PLAIN_CYCLES_H_
#define PASSES_RECURRENCES_PLAIN_CYCLES_H_

#include "vplan/analysis/recurrences.h"

namespace vplan {

// Where a cycle keeps only the low bits of its arithmetic, as when C promotes a narrow variable to
// `int`, gives the loop a new phi that does the arithmetic at that width, free of casts and masks.
// The old one is then no cycle. Says whether it could.
//
//   s = (s + x) & 1023    =>    t += trunc x;  s = zext t & 1023
bool NarrowCycle(const Cycle& cycle);

// Replaces a pointer that moves by varying steps with its start plus a phi that sums them. Says
// whether it could.
bool OffsetPointer(const Cycle& cycle);

// Makes a floating-point number whose sign changes in each iteration a function of the index. Says
// whether it could.
bool AlternateSign(const Cycle& cycle);

// Rewrites an integer sum that is reset now and then, such as the length of a run. It becomes a sum
// that is never reset, minus the value which that had at the last reset. Says whether it could.
//
//   s = c ? s + x : r    =>    t += x;  base = c ? base : t - r;  s = t - base
bool SplitSegments(const Cycle& cycle);

}  // namespace vplan

#endif  // PASSES_RECURRENCES_PLAIN_CYCLES_H_
