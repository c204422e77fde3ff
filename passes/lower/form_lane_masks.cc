#include "passes/lower/form_lane_masks.h"

#include "vplan/ir/builder.h"

namespace vplan {

PassResult FormLaneMasks(VPlan& plan, const PassContext& context) {
  bool changed = false;
  for (const VPRegionBlock* loop : plan.VectorLoops()) {
    for (VPRecipe* compare : RecipesIn(*loop->entry())) {
      if (!compare->Is(Opcode::kICmp) ||
          compare->Get<Predicate>(Attr::kPredicate) != Predicate::kUlt)
        continue;
      const VPRecipe* index = DefinedBy(compare->operand(0), Opcode::kWidenCanonicalIV);
      const VPRecipe* limit = DefinedBy(compare->operand(1), Opcode::kBroadcast);
      // The comparison lets another index wrap, and the mask does not.
      if (!index || index->operand(0) != loop->canonical_iv() || !limit) continue;
      compare->ReplaceWith(VPBuilder::Before(compare).Value(Opcode::kActiveLaneMask,
                                                            {index->operand(0), limit->operand(0)},
                                                            compare->result()->type()));
      changed = true;
    }
  }
  return PassResult::Changed(changed);
}

}  // namespace vplan
