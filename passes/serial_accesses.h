// Accesses whose addresses may repeat from lane to lane run one lane after the other. They are
// marked with {access=replicate} and a {group}.

#ifndef PASSES_SERIAL_ACCESSES_H_
#define PASSES_SERIAL_ACCESSES_H_

#include <optional>

#include "llvm/ADT/SetVector.h"
#include "vplan/ir/block.h"

namespace vplan {

inline bool IsSerialAccess(const VPRecipe& recipe) {
  return recipe.HasAttr(Attr::kGroup) && recipe.HasAttr(Attr::kAccess) &&
         recipe.Get<Access>(Attr::kAccess) == Access::kReplicate && !recipe.HasAttr(Attr::kFactor);
}

// The accesses that `pick` accepts and all that depends on their values, in the loop's order. Null
// unless those are pure steps on the way to such accesses.
inline std::optional<llvm::SetVector<VPRecipe*>> SerialWork(
    const VPRegionBlock& loop, llvm::function_ref<bool(const VPRecipe&)> pick) {
  llvm::SetVector<VPRecipe*> work;
  for (VPRecipe* recipe : RecipesIn(loop)) {
    const bool follows = llvm::any_of(
        recipe->operands(), [&](const VPValue* operand) { return work.contains(operand->def()); });
    if (pick(*recipe) || (follows && recipe->Has(kElementwise) && recipe->IsPure())) {
      work.insert(recipe);
    }
  }
  for (const VPRecipe* recipe : work) {
    for (const VPValue* result : recipe->results()) {
      if (!llvm::all_of(result->users(), [&](VPRecipe* user) { return work.contains(user); })) {
        return std::nullopt;
      }
    }
  }
  return work;
}

}  // namespace vplan

#endif  // PASSES_SERIAL_ACCESSES_H_
