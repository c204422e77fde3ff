#include "passes/support/open_blocks.h"

#include "llvm/ADT/SmallPtrSet.h"

namespace vplan {

llvm::SmallVector<VPBasicBlock*> OpenBlocks(const VPlan& plan) {
  llvm::SmallVector<VPBasicBlock*> open;
  llvm::SmallPtrSet<const VPBlock*, 8> closed;
  for (const VPBlock* block : plan.root().blocks()) {
    const auto* region = dyn_cast<VPRegionBlock>(block);
    if (closed.contains(block) || (region && region->loop().kind == LoopKind::kRemainder)) {
      closed.insert_range(block->successors());
    } else {
      open.append(BasicBlocksIn(*block));
    }
  }
  return open;
}

llvm::SmallVector<VPRecipe*, 0> OpenRecipes(const VPlan& plan) {
  llvm::SmallVector<VPRecipe*, 0> recipes;
  for (VPBasicBlock* block : OpenBlocks(plan)) {
    for (VPRecipe& recipe : *block) recipes.push_back(&recipe);
  }
  plan.Spend(recipes.size());
  return recipes;
}

}  // namespace vplan
