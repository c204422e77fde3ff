#ifndef PASSES_SUPPORT_COUNTERS_H_
#define PASSES_SUPPORT_COUNTERS_H_

#include "vplan/ir/builder.h"

namespace vplan {

// A new phi of Role::kCounter, which steps at the end of the loop. `idiom` names what it serves.
VPLoopPhiRecipe* AddCounter(VPRegionBlock& loop, VPValue* start, VPValue* mask,
                            const VPRecipe& source, std::string idiom);

}  // namespace vplan

#endif  // PASSES_SUPPORT_COUNTERS_H_
