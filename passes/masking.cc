#include "passes/masking.h"

#include "vplan/ir/builder.h"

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

}  // namespace vplan
