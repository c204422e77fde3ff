#include "passes/support/masking.h"

#include "vplan/ir/builder.h"
#include "vplan/ir/combiner.h"

namespace vplan {

void RestrictToLanes(llvm::ArrayRef<VPRecipe*> recipes, VPValue* mask, const Shapes& shapes) {
  // Masks that were made after the analysis may vary.
  auto is_uniform = [&](const VPRecipe* recipe) {
    return !recipe->mask() && llvm::all_of(recipe->operands(),
                                           [&](VPValue* value) { return shapes.IsUniform(value); });
  };
  for (VPRecipe* recipe : recipes) {
    VPBuilder builder = VPBuilder::Before(recipe);
    if (recipe->Is(Opcode::kAny) || recipe->Is(Opcode::kExitIf)) {
      if (!is_uniform(recipe)) recipe->SetOperand(0, builder.And(mask, recipe->operand(0)));
    } else if ((recipe->MayTrap() || recipe->AccessesMemory()) && !is_uniform(recipe)) {
      recipe->SetMask(builder.And(mask, recipe->mask()));
      // A load is safe only in iterations that the source runs.
      if (recipe->AccessesMemory()) recipe->DropFlags(kSafe);
    }
  }
}

bool RestrictRecurrence(VPLoopPhiRecipe& phi, VPValue* active) {
  VPRecipe* next = phi.next()->def();
  if (!next) return false;
  VPBuilder builder = VPBuilder::Before(next);
  switch (phi.role()) {
    case Role::kReduction:
    case Role::kOrdered: {
      const unsigned term = next->operand(0) == phi.result();
      VPValue* identity =
          IdentityOf(phi.combiner(), phi.result()->scalar_type(), next->flags(), phi.plan());
      next->SetOperand(term, builder.Select(active, next->operand(term), identity));
      return true;
    }
    case Role::kSelected:
      if (next->operand(2) != phi.result()) return false;
      next->SetOperand(0, builder.And(active, next->operand(0)));
      return true;
    default:
      return false;
  }
}

}  // namespace vplan
