// What the passes ask about a vector loop's early exits.

#ifndef VPLAN_ANALYSIS_EXITS_H_
#define VPLAN_ANALYSIS_EXITS_H_

#include "vplan/ir/plan.h"

namespace vplan {

// The recipes that run before it is known that no lane leaves, the last `exit-if` included. Empty
// if the loop has no early exit.
llvm::SmallVector<VPRecipe*, 0> ExitTests(const VPRegionBlock& loop);

// For a load that moves by a constant stride from an invariant start: its address. Else null.
const VPInductionRecipe* WalkOf(const VPRecipe& recipe, const VPRegionBlock& loop);

// Whether all that the loop does is to find an iteration that leaves. It may then hand on any index
// up to that one, and test an iteration twice.
bool IsSearch(const VPRegionBlock& loop);

// Whether it is a search that may also test iterations past its limit, so that its tail needs no
// mask.
bool MayOverrun(const VPRegionBlock& loop);

}  // namespace vplan

#endif  // VPLAN_ANALYSIS_EXITS_H_
