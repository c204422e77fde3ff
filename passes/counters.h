// A counter is a loop phi of i64 that starts at 0, with `next = add phi, (zext mask)`.

#ifndef PASSES_COUNTERS_H_
#define PASSES_COUNTERS_H_

#include "vplan/ir/builder.h"

namespace vplan {

// A new counter, which steps at the end of the loop. `idiom` names what it serves.
VPLoopPhiRecipe* AddCounter(VPRegionBlock& loop, VPValue* start, VPValue* mask,
                            const VPRecipe& source, std::string idiom);

// What a counter counts, or null if `phi` does not have that form.
VPValue* CountedMask(const VPLoopPhiRecipe& phi);

// The counter of an access that is marked as compressed, whose address is `gep base, counter`; else
// null.
VPLoopPhiRecipe* CounterOf(const VPRecipe& access);

}  // namespace vplan

#endif  // PASSES_COUNTERS_H_
