#include "passes/widen/remove_redundant_canonical_ivs.h"

namespace vplan {
namespace {

// A widened induction of `loop` that has the lanes of `canonical`, or null.
VPRecipe* FindTwin(const VPRegionBlock& loop, const VPRecipe& canonical) {
  for (VPRecipe* recipe : RecipesIn(loop)) {
    if (!recipe->Is(Opcode::kWidenInduction)) continue;
    const auto* induction = cast<VPInductionRecipe>(recipe);
    if (IsZero(induction->start()) && IsOne(induction->step()) &&
        induction->index() == canonical.operand(0) &&
        induction->result()->type() == canonical.result()->type()) {
      return recipe;
    }
  }
  return nullptr;
}

}  // namespace

PassResult RemoveRedundantCanonicalIvs(VPlan& plan, const PassContext& context) {
  bool changed = false;
  for (const VPRegionBlock* loop : plan.VectorLoops()) {
    for (VPRecipe* user : llvm::to_vector(loop->canonical_iv()->users())) {
      if (!user->Is(Opcode::kWidenCanonicalIV)) continue;
      VPRecipe* twin = FindTwin(*loop, *user);
      if (!twin) continue;
      // It now serves the lanes past the end too, where the source's promises
      // do not hold.
      twin->DropFlags(kPoisonFlags);
      twin->MoveBefore(&*loop->entry()->AfterPhis());
      user->ReplaceWith(twin->result());
      changed = true;
    }
  }
  return PassResult::Changed(changed);
}

}  // namespace vplan
