#include "vplan/analysis/exits.h"

#include "vplan/ir/combiner.h"

namespace vplan {

llvm::SmallVector<VPRecipe*, 0> ExitTests(const VPRegionBlock& loop) {
  llvm::SmallVector<VPRecipe*, 0> recipes = RecipesIn(loop);
  while (!recipes.empty() && !recipes.back()->Is(Opcode::kExitIf)) recipes.pop_back();
  return recipes;
}

const VPInductionRecipe* WalkOf(const VPRecipe& recipe, const VPRegionBlock& loop) {
  const auto* walk =
      recipe.Is(Opcode::kLoad) ? DefinedBy<VPInductionRecipe>(recipe.operand(0)) : nullptr;
  const llvm::APInt* step = walk ? AsInteger(walk->step()) : nullptr;
  return step && !step->isZero() && step->isSignedIntN(32) &&
                 walk->index() == loop.canonical_iv() && !loop.Defines(walk->start())
             ? walk
             : nullptr;
}

bool IsSearch(const VPRegionBlock& loop) {
  auto is_handed_on = [](const VPRecipe* phi) {
    return llvm::any_of(phi->result()->users(),
                        [](const VPRecipe* user) { return user->Is(Opcode::kResume); });
  };
  // The index that a search hands on is capped at the limit, or moved to the lane that leaves.
  // Anything else that is derived from it after the loop would miss that.
  auto derives = [](const VPRecipe& recipe) {
    return CombinerOf(recipe) != Combiner::kUMin &&
           llvm::any_of(recipe.operands(),
                        [](const VPValue* operand) { return DefinedBy(operand, Opcode::kResume); });
  };
  return !ExitTests(loop).empty() && llvm::none_of(loop.LoopPhis(), is_handed_on) &&
         llvm::none_of(*loop.exit_block(), derives) &&
         llvm::none_of(RecipesIn(loop), std::mem_fn(&VPRecipe::MayWrite));
}

bool MayOverrun(const VPRegionBlock& loop) {
  return IsSearch(loop) && llvm::all_of(RecipesIn(loop), [&](const VPRecipe* recipe) {
           const auto* load = dyn_cast<VPMemoryRecipe>(recipe);
           return !load || load->access() == Access::kAhead || !loop.Defines(load->address());
         });
}

}  // namespace vplan
