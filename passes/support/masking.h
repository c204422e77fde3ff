#ifndef PASSES_SUPPORT_MASKING_H_
#define PASSES_SUPPORT_MASKING_H_

#include "vplan/analysis/shapes.h"

namespace vplan {

// Keeps the lanes where `mask` is false from loading, storing, trapping or counting in an `any`.
// Some lane must be on whenever the recipes run, so those that are uniform stay as they are.
void RestrictToLanes(llvm::ArrayRef<VPRecipe*> recipes, VPValue* mask, const Shapes& shapes);

// Makes the lanes where `active` is false leave a recurrence as it is, and says whether it could.
bool RestrictRecurrence(VPLoopPhiRecipe& phi, VPValue* active);

}  // namespace vplan

#endif  // PASSES_SUPPORT_MASKING_H_
