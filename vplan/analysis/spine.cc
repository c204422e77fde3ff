#include "vplan/analysis/spine.h"

#include "vplan/analysis/knots.h"

namespace vplan {

bool OnSpine(const VPRecipe& recipe, const VPRegionBlock& loop) {
  const VPBasicBlock* block = recipe.parent();
  if (block->parent() != &loop) return false;
  if (recipe.Has(kPhi)) return block == loop.entry();
  if (recipe.Has(kTerminator)) return block == loop.exiting();
  const llvm::ArrayRef<VPBlock*> before = block->predecessors();
  const llvm::ArrayRef<VPBlock*> after = block->successors();
  const bool opens_detour = before.size() == 1 && before.front()->successors().size() > 1;
  const bool closes_detour = after.size() == 1 && after.front()->predecessors().size() > 1;
  return !opens_detour && !closes_detour;
}

bool StaysOnSpine(const VPLoopPhiRecipe& phi) {
  const VPRegionBlock& loop = phi.loop();
  return loop.num_blocks() == 1 || llvm::all_of(DependentsOf(phi), [&](const VPRecipe* recipe) {
           return OnSpine(*recipe, loop);
         });
}

bool RunsBeforeExits(const VPRecipe& recipe, const VPRegionBlock& loop) {
  if (!OnSpine(recipe, loop)) return false;
  const auto recipes = RecipesIn(loop);
  return &recipe == *llvm::find_if(recipes, [&](const VPRecipe* other) {
    return other == &recipe || other->Is(Opcode::kExitIf);
  });
}

const VPRegionBlock* ChildAround(const VPRecipe& recipe, const VPRegionBlock& loop) {
  const VPRegionBlock* child = recipe.parent()->EnclosingLoop();
  while (child && child->EnclosingLoop() != &loop) child = child->EnclosingLoop();
  return child;
}

VPValue* EntryMask(const VPRegionBlock& child) {
  const llvm::ArrayRef<VPBlock*> before = child.preheader()->predecessors();
  const auto* block = before.size() == 1 ? dyn_cast<VPBasicBlock>(before.front()) : nullptr;
  if (!block || !block->terminator()) return nullptr;
  VPValue* condition = block->terminator()->operand(0);
  const VPRecipe* any = DefinedBy(condition, Opcode::kAny);
  return any ? any->operand(0) : condition;
}

llvm::SmallVector<VPValue*, 2> EntryMasksOf(const VPRecipe& recipe, const VPRegionBlock& loop) {
  const llvm::ArrayRef<VPBlock*> after = recipe.parent()->successors();
  const VPRegionBlock* child = after.size() == 1 ? dyn_cast<VPRegionBlock>(after.front()) : nullptr;
  if (!child) child = recipe.parent()->EnclosingLoop();
  llvm::SmallVector<VPValue*, 2> masks;
  for (; child != &loop; child = child->EnclosingLoop()) {
    if (VPValue* mask = EntryMask(*child)) masks.insert(masks.begin(), mask);
  }
  return masks;
}

VPBuilder OnSpineAfter(VPRecipe& recipe, const VPRegionBlock& loop) {
  const VPRegionBlock* child = ChildAround(recipe, loop);
  return child ? VPBuilder::AtStart(child->exit_block()).From(recipe) : VPBuilder::After(&recipe);
}

}  // namespace vplan
