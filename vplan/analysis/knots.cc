#include "vplan/analysis/knots.h"

#include "vplan/ir/plan.h"

namespace vplan {

llvm::SetVector<VPRecipe*> DependentsOf(const VPLoopPhiRecipe& phi) {
  const VPRegionBlock& loop = *phi.parent()->parent();
  llvm::SetVector<VPRecipe*> found;
  auto add_users = [&](const VPRecipe& recipe) {
    for (const VPValue* result : recipe.results()) {
      for (VPRecipe* user : result->users()) {
        if (loop.Contains(user)) found.insert(user);
      }
    }
  };
  add_users(phi);
  for (size_t i = 0; i < found.size(); ++i) add_users(*found[i]);
  loop.plan().Spend(found.size());
  return found;
}

Knot::Knot(VPLoopPhiRecipe& phi) : loop_(*phi.parent()->parent()) {
  const llvm::SetVector<VPRecipe*> dependents = DependentsOf(phi);
  if (!dependents.contains(&phi)) return;
  members_.insert(&phi);
  for (size_t i = 0; i < members_.size(); ++i) {
    for (const VPValue* operand : members_[i]->operands()) {
      if (dependents.contains(operand->def())) members_.insert(operand->def());
    }
  }
  for (VPRecipe* recipe : RecipesIn(loop_)) {
    if (!members_.contains(recipe)) continue;
    if (recipe->Has(kPhi) && recipe->parent() == loop_.entry()) {
      phis_.push_back(cast<VPLoopPhiRecipe>(recipe));
    } else {
      recipes_.push_back(recipe);
    }
  }
}

llvm::SetVector<VPRecipe*> Knot::Observers() const {
  llvm::SetVector<VPRecipe*> observers;
  for (const VPRecipe* member : members_) {
    for (VPRecipe* user : member->result()->users()) {
      if (!members_.contains(user) && loop_.Contains(user)) observers.insert(user);
    }
  }
  return observers;
}

bool Knot::IsObserved() const {
  return llvm::any_of(members_, [&](const VPRecipe* member) {
    return llvm::any_of(member->result()->users(), [&](VPRecipe* user) {
      return !members_.contains(user) && !user->Is(Opcode::kResume);
    });
  });
}

}  // namespace vplan
