#include "vplan/analysis/recurrences.h"

#include "llvm/IR/Intrinsics.h"
#include "vplan/ir/combiner.h"
#include "vplan/ir/plan.h"

namespace vplan {

Cycle::Cycle(VPLoopPhiRecipe& phi) : phi_(phi) {
  const VPRegionBlock& loop = *phi.parent()->parent();
  llvm::SetVector<const VPValue*> reached;
  reached.insert(phi.result());
  for (size_t i = 0; i < reached.size(); ++i) {
    for (const VPRecipe* user : reached[i]->users()) {
      const bool next_iteration = user->Has(kPhi) && user->parent() == loop.entry();
      if (loop.Contains(user) && !next_iteration) reached.insert_range(user->results());
    }
  }
  loop.plan().Spend(reached.size());

  llvm::DenseSet<const VPRecipe*> seen = {&phi};
  llvm::SmallVector<std::pair<VPRecipe*, unsigned>> path;
  auto enter = [&](const VPValue* value) {
    if (reached.contains(value) && seen.insert(value->def()).second) {
      path.emplace_back(value->def(), 0);
    }
  };
  enter(phi.next());
  while (!path.empty()) {
    auto& [recipe, visited] = path.back();
    if (visited < recipe->num_operands()) {
      enter(recipe->operand(visited++));
    } else {
      recipes_.insert(path.pop_back_val().first);
    }
  }
}

VPRecipe* Cycle::FindObserver() const {
  const VPRegionBlock& loop = *phi_.parent()->parent();
  auto observer_of = [&](const VPRecipe* member) -> VPRecipe* {
    for (VPRecipe* user : member->result()->users()) {
      if (user != &phi_ && !recipes_.contains(user) && loop.Contains(user)) return user;
    }
    return nullptr;
  };
  for (const VPRecipe* member : recipes_) {
    if (VPRecipe* observer = observer_of(member)) return observer;
  }
  return observer_of(&phi_);
}

std::optional<AccumulationStep> MatchStep(const VPRecipe& recipe, const Cycle& cycle) {
  auto in_cycle = [&](const VPValue* value) { return cycle.Contains(value); };
  if (llvm::count_if(recipe.operands(), in_cycle) != 1) return std::nullopt;
  VPValue* first = recipe.operands().front();
  VPValue* last = recipe.operands().back();
  if (const std::optional<Combiner> combiner = CombinerOf(recipe)) {
    if (in_cycle(last)) std::swap(first, last);
    return AccumulationStep{*combiner, first, last};
  }
  if ((recipe.Is(Opcode::kSub) || recipe.Is(Opcode::kFSub)) && in_cycle(first)) {
    const Combiner sum = recipe.Is(Opcode::kSub) ? Combiner::kAdd : Combiner::kFAdd;
    return AccumulationStep{sum, first, last, nullptr, true};
  }
  if (recipe.Is(Opcode::kLogicalAnd) || recipe.Is(Opcode::kLogicalOr)) {
    if (in_cycle(last)) std::swap(first, last);
    return AccumulationStep{recipe.Is(Opcode::kLogicalOr) ? Combiner::kOr : Combiner::kAnd, first,
                            last};
  }
  const int64_t intrinsic = recipe.Get(Attr::kIntrinsic);
  if ((intrinsic == llvm::Intrinsic::fmuladd || intrinsic == llvm::Intrinsic::fma) &&
      in_cycle(last)) {
    return AccumulationStep{Combiner::kFAdd, last, first, recipe.operand(1)};
  }
  return std::nullopt;
}

std::optional<Accumulation> MatchAccumulation(const Cycle& cycle, bool may_restart) {
  std::optional<Accumulation> found;
  bool restarts = false;
  for (const VPRecipe* recipe : cycle.recipes()) {
    if (const auto* select = dyn_cast<VPSelectRecipe>(recipe)) {
      restarts |= !cycle.Contains(select->if_true()) || !cycle.Contains(select->if_false());
      if (cycle.Contains(select->condition()) || (restarts && !may_restart)) return std::nullopt;
      continue;
    }
    const std::optional<AccumulationStep> step = MatchStep(*recipe, cycle);
    if (!step || (found && found->combiner != step->combiner)) return std::nullopt;
    if (!found) found = Accumulation{step->combiner, kFastMathFlags};
    found->flags &= recipe->flags();
    found->steps += 1;
    found->fused |= step->factor != nullptr;
  }
  if (found) found->restarts = restarts;
  return found;
}

}  // namespace vplan
