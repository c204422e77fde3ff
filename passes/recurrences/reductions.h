// Puts cycles that accumulate into the form `next = combiner(phi, x)`.

#ifndef PASSES_RECURRENCES_REDUCTIONS_H_
#define PASSES_RECURRENCES_REDUCTIONS_H_

#include "vplan/analysis/recurrences.h"
#include "vplan/ir/builder.h"

namespace vplan {

// Rewrites `a < b ? a : b` on the cycle of `phi` as a minimum or maximum, where the flags rule out
// NaNs and signed zeros.
void FormMinMax(VPLoopPhiRecipe& phi);

// Builds `combiner(phi, term)`, with nothing folded.
VPValue* BuildStep(const VPLoopPhiRecipe& phi, const Accumulation& accumulation, VPValue* term);

// Makes the cycle a reduction, ordered if it must be, and says whether it could.
bool FormReduction(const Cycle& cycle);

}  // namespace vplan

#endif  // PASSES_RECURRENCES_REDUCTIONS_H_
