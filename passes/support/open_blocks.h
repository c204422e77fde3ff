#ifndef PASSES_SUPPORT_OPEN_BLOCKS_H_
#define PASSES_SUPPORT_OPEN_BLOCKS_H_

#include "vplan/ir/plan.h"

namespace vplan {

// The basic blocks that a pass may change, at any depth and in order: all but those in and after
// the scalar remainder.
llvm::SmallVector<VPBasicBlock*> OpenBlocks(const VPlan& plan);
// A snapshot of their recipes.
llvm::SmallVector<VPRecipe*, 0> OpenRecipes(const VPlan& plan);

}  // namespace vplan

#endif  // PASSES_SUPPORT_OPEN_BLOCKS_H_
