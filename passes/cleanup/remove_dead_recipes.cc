#include "passes/cleanup/remove_dead_recipes.h"

#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/SmallPtrSet.h"
#include "passes/support/open_blocks.h"

namespace vplan {
namespace {

// Erases the recipes of open blocks that nothing needs, and tells which load groups are left.
// A large plan does not fit in the cache, so this walks it only once.
bool EraseDead(const VPlan& plan, llvm::SmallVectorImpl<VPRecipe*>& load_groups) {
  const llvm::SmallPtrSet<const VPBasicBlock*, 16> open(llvm::from_range, OpenBlocks(plan));
  llvm::SmallVector<VPRecipe*, 0> dead;
  llvm::SmallVector<VPRecipe*, 0> needed;
  unsigned last_id = 0;
  for (VPBasicBlock* block : BasicBlocksIn(plan.root())) {
    const bool is_open = open.contains(block);
    for (VPRecipe& recipe : *block) {
      (is_open && !recipe.HasSideEffects() ? dead : needed).push_back(&recipe);
      last_id = std::max(last_id, recipe.id());
      if (is_open && recipe.Is(Opcode::kLoadGroup)) load_groups.push_back(&recipe);
    }
  }
  plan.Spend(dead.size() + needed.size());
  llvm::BitVector unreached(last_id + 1);
  for (const VPRecipe* recipe : dead) unreached.set(recipe->id());
  while (!needed.empty()) {
    for (const VPValue* operand : needed.pop_back_val()->operands()) {
      VPRecipe* def = operand->def();
      if (!def || !unreached[def->id()]) continue;
      unreached.reset(def->id());
      needed.push_back(def);
    }
  }
  if (unreached.none()) return false;
  llvm::erase_if(dead, [&](const VPRecipe* recipe) { return !unreached[recipe->id()]; });
  llvm::erase_if(load_groups, [&](const VPRecipe* group) { return unreached[group->id()]; });
  for (VPRecipe* recipe : dead) recipe->DropOperands();
  for (VPRecipe* recipe : dead) recipe->Erase();
  return true;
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
  llvm::SmallVector<VPRecipe*> load_groups;
  bool changed = EraseDead(plan, load_groups);
  for (VPRecipe* group : load_groups) changed |= DropUnusedFields(*group);
  return PassResult::Changed(changed);
}

}  // namespace vplan
