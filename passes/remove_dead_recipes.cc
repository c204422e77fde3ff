#include "passes/remove_dead_recipes.h"

#include "llvm/ADT/DenseSet.h"
#include "passes/open_blocks.h"

namespace vplan {
namespace {

// The recipes of open blocks that nothing needs.
llvm::SmallVector<VPRecipe*, 0> FindDead(const VPlan& plan) {
  llvm::SmallVector<VPRecipe*, 0> removable;
  for (VPBasicBlock* block : OpenBlocks(plan)) {
    for (VPRecipe& recipe : *block) {
      if (!recipe.HasSideEffects()) removable.push_back(&recipe);
    }
  }
  llvm::DenseSet<const VPRecipe*> unreached(removable.begin(), removable.end());
  llvm::SmallVector<VPRecipe*, 0> needed = RecipesIn(plan.root());
  llvm::erase_if(needed, [&](const VPRecipe* recipe) { return unreached.contains(recipe); });
  while (!needed.empty()) {
    for (const VPValue* operand : needed.pop_back_val()->operands()) {
      if (operand->def() && unreached.erase(operand->def())) needed.push_back(operand->def());
    }
  }
  llvm::erase_if(removable, [&](const VPRecipe* recipe) { return !unreached.contains(recipe); });
  return removable;
}

bool DropUnusedFields(VPRecipe& group) {
  llvm::SmallVector<VPResult*> kept;
  llvm::SmallVector<int> fields;
  for (auto [result, field] : llvm::zip(group.results(), group.list())) {
    if (!result->HasUses() && field != group.list().front() && field != group.list().back()) {
      continue;
    }
    kept.push_back(result);
    fields.push_back(field);
  }
  if (kept.size() == group.num_results()) return false;

  llvm::SmallVector<VPType> types;
  for (const VPResult* result : kept) types.push_back(result->type());
  VPRecipe* smaller =
      group.parent()->Insert(group.getIterator(), group.CloneWith(group.operands(), types));
  smaller->set_list(fields);
  for (auto [from, to] : llvm::zip(kept, smaller->results())) {
    to->set_name(from->name());
    from->ReplaceAllUsesWith(to);
  }
  group.Erase();
  return true;
}

}  // namespace

PassResult RemoveDeadRecipes(VPlan& plan, const PassContext& context) {
  const llvm::SmallVector<VPRecipe*, 0> dead = FindDead(plan);
  for (VPRecipe* recipe : dead) recipe->DropOperands();
  for (VPRecipe* recipe : dead) recipe->Erase();

  bool changed = !dead.empty();
  for (VPBasicBlock* block : OpenBlocks(plan)) {
    for (VPRecipe& recipe : llvm::make_early_inc_range(*block)) {
      if (recipe.Is(Opcode::kLoadGroup)) changed |= DropUnusedFields(recipe);
    }
  }
  return PassResult::Changed(changed);
}

}  // namespace vplan
