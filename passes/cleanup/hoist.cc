#include "passes/cleanup/hoist.h"

#include "passes/support/open_blocks.h"

namespace vplan {
namespace {

bool CanLeave(const VPRecipe& recipe, const VPRegionBlock& loop) {
  return llvm::none_of(recipe.operands(),
                       [&](const VPValue* operand) { return loop.Defines(operand); });
}

// A fact speaks of the loop that holds it.
bool IsFact(const VPRecipe& recipe) {
  return recipe.Is(Opcode::kCounted) || recipe.Is(Opcode::kGuard);
}

}  // namespace

PassResult Hoist(VPlan& plan, const PassContext& context) {
  bool changed = false;
  for (VPBasicBlock* block : OpenBlocks(plan)) {
    for (VPRecipe& recipe : llvm::make_early_inc_range(*block)) {
      if (!recipe.IsPure() || IsFact(recipe)) continue;
      const VPRegionBlock* outermost = nullptr;
      for (const VPRegionBlock* loop = block->EnclosingLoop(); loop && CanLeave(recipe, *loop);
           loop = loop->EnclosingLoop()) {
        outermost = loop;
      }
      if (!outermost) continue;
      recipe.MoveToEnd(outermost->preheader());
      changed = true;
    }
  }
  return PassResult::Changed(changed);
}

}  // namespace vplan
