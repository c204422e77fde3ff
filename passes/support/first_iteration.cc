#include "passes/support/first_iteration.h"

#include "vplan/analysis/spine.h"

namespace vplan {
namespace {

// `CopyOf` recurses, and each load looks at all the stores before it.
constexpr unsigned kMaxDepth = 64;
constexpr size_t kMaxAccesses = 256;

// Whether its own loop comes to `recipe` in each iteration, or in each that enters the next child.
bool IsOnTheWayIn(const VPRecipe& recipe) {
  const VPBasicBlock* block = recipe.parent();
  return OnSpine(recipe, *block->EnclosingLoop()) ||
         (!recipe.Has(kPhi) && llvm::any_of(block->successors(), llvm::IsaPred<VPRegionBlock>));
}

}  // namespace

FirstIteration::FirstIteration(const Skeleton& skeleton, VPValue* premise)
    : skeleton_(skeleton),
      premise_(premise),
      known_({skeleton.loop->canonical_iv()}),
      are_fresh_(skeleton.plan().GetBool(true)) {
  const auto recipes = RecipesIn(*skeleton.loop);
  llvm::DenseMap<const VPValue*, unsigned> depths;
  for (const VPRecipe& recipe : llvm::make_pointee_range(recipes)) {
    // After a child, its values are those of its last iteration.
    auto is_ready = [&](VPValue* value) {
      if (!skeleton.loop->Defines(value)) return skeleton.MoveToEntry(value);
      return known_.contains(value) &&
             (!value->def() || value->def()->parent()->EnclosingLoop()->Contains(&recipe));
    };
    if (recipe.Is(Opcode::kExitIf) || accesses_.size() == kMaxAccesses) break;
    if (const auto* access = dyn_cast<VPMemoryRecipe>(&recipe)) accesses_.push_back(access);
    if (recipe.num_results() != 1 || !IsOnTheWayIn(recipe)) continue;
    unsigned depth = 0;
    for (const VPValue* operand : recipe.operands())
      depth = std::max(depth, depths.lookup(operand) + 1);
    depths[recipe.result()] = depth;

    bool is_known = depth < kMaxDepth;
    if (const auto* phi = dyn_cast<VPLoopPhiRecipe>(&recipe)) {
      is_known = is_ready(skeleton.InitialValue(*phi));
    } else if (recipe.Is(Opcode::kLoad)) {
      is_known = is_known && llvm::all_of(recipe.operands(), is_ready) &&
                 llvm::all_of(EntryMasksOf(recipe, *skeleton.loop), is_ready);
      if (is_known) placed_.insert(&recipe);
      is_known = is_known && llvm::all_of(StoresBefore(recipe), [&](const auto* store) {
                   return is_ready(store->address());
                 });
    } else {
      is_known = is_known && recipe.IsPure() && llvm::all_of(recipe.operands(), is_ready);
    }
    if (is_known) known_.insert(recipe.result());
  }
}

VPValue* FirstIteration::Of(VPValue* value) { return CopyOf(value).value; }

FirstIteration::Copy FirstIteration::CopyOf(VPValue* value) {
  if (!skeleton_.loop->Defines(value)) return {value, false};
  if (!value->def()) return {skeleton_.plan().GetIndex(0), false};
  if (auto found = copies_.find(value); found != copies_.end()) return found->second;
  VPRecipe& def = *value->def();
  Copy copy = {};
  if (const auto* phi = dyn_cast<VPLoopPhiRecipe>(&def)) {
    copy = CopyOf(skeleton_.InitialValue(*phi));
  } else if (auto* load = dyn_cast<VPMemoryRecipe>(&def)) {
    copy = CopyLoad(*load);
  } else {
    llvm::SmallVector<VPValue*, 3> operands;
    for (VPValue* operand : def.operands()) {
      const Copy input = CopyOf(operand);
      operands.push_back(input.value);
      copy.may_be_stale |= input.may_be_stale;
    }
    copy.value = VPBuilder::AtEnd(skeleton_.plan().entry())
                     .Insert(def.CloneWith(operands, value->type()))
                     ->result();
  }
  return copies_[value] = copy;
}

FirstIteration::Copy FirstIteration::CopyMask(const VPMemoryRecipe& load) {
  llvm::SmallVector<VPValue*, 2> conditions = EntryMasksOf(load, *skeleton_.loop);
  if (load.mask()) conditions.push_back(load.mask());
  Copy all = {};
  for (VPValue* condition : conditions) {
    const Copy copy = CopyOf(condition);
    all.value = VPBuilder::AtEnd(skeleton_.plan().entry()).From(load).And(all.value, copy.value);
    all.may_be_stale |= copy.may_be_stale;
  }
  return all;
}

FirstIteration::Copy FirstIteration::CopyLoad(VPMemoryRecipe& load) {
  const Copy address = CopyOf(load.address());
  const Copy mask = CopyMask(load);
  llvm::SmallVector<const VPMemoryRecipe*> stores;
  if (Knows(load.result())) stores = StoresBefore(load);
  for (const VPMemoryRecipe* store : stores) CopyOf(store->address());
  VPValue* are_fresh = address.may_be_stale || mask.may_be_stale ? AreFresh() : nullptr;

  VPBuilder entry = VPBuilder::AtEnd(skeleton_.plan().entry()).From(load);
  VPValue* runs = entry.And(entry.And(entry.And(premise_, IsEntered()), are_fresh), mask.value);
  if (runs && IsOne(runs)) runs = nullptr;
  VPRecipe* copy = entry.Insert(load.Clone());
  cast<VPMemoryRecipe>(copy)->SetAddress(address.value);
  copy->SetMask(runs);
  if (runs) masks_.push_back(runs);
  copy->DropFlags(kSafe);
  if (!stores.empty()) untested_.push_back(&load);
  return {copy->result(), !stores.empty()};
}

llvm::SmallVector<const VPMemoryRecipe*> FirstIteration::StoresBefore(const VPRecipe& load) const {
  llvm::SmallVector<const VPMemoryRecipe*> stores;
  for (const VPMemoryRecipe* access : accesses_) {
    if (access == &load) break;
    if (access->MayWrite() && load.plan().SeparationOf(*access, load) != Separation::kDisjoint)
      stores.push_back(access);
  }
  return stores;
}

VPValue* FirstIteration::IsEntered() {
  // Such a loop has one exit, at the end of its body.
  if (skeleton_.tail()->successors().size() > 1 || !skeleton_.HasLimit()) return nullptr;
  VPBuilder entry = VPBuilder::AtEnd(skeleton_.plan().entry());
  VPValue* is_entered = entry.block()->terminator()->operand(0);
  for (const VPRecipe* guard : RecipesIn(*skeleton_.guards())) {
    if (guard->Is(Opcode::kGuard) && skeleton_.MoveToEntry(guard->operand(0)))
      is_entered = entry.And(is_entered, guard->operand(0));
  }
  return is_entered;
}

VPValue* FirstIteration::AreApart(const VPMemoryRecipe& store, const VPMemoryRecipe& load) {
  VPBuilder entry = VPBuilder::AtEnd(skeleton_.plan().entry());
  auto number_of = [&](const VPMemoryRecipe& access) {
    return entry.Freeze(
        entry.Cast(Opcode::kPtrToInt, Of(access.address()), entry.plan().index_type()));
  };
  VPValue* stored = number_of(store);
  VPValue* lead =
      entry.Add(entry.Sub(stored, number_of(load)), entry.Index(store.element_bytes() - 1));
  return entry.Compare(Predicate::kUgt, lead,
                       entry.Index(store.element_bytes() + load.element_bytes() - 2));
}

VPValue* FirstIteration::AreFresh() {
  VPBuilder entry = VPBuilder::AtEnd(skeleton_.plan().entry());
  for (const VPMemoryRecipe* load : std::exchange(untested_, {})) {
    for (const VPMemoryRecipe* store : StoresBefore(*load)) {
      VPValue* apart = AreApart(*store, *load);
      are_fresh_ = entry.And(are_fresh_, apart);
      skeleton_.Require(apart, "the store at " + PositionOf(*store) +
                                   " does not change the load at " + PositionOf(*load));
    }
  }
  return are_fresh_;
}

VPValue* FirstIteration::AreRight() {
  VPBuilder entry = VPBuilder::AtEnd(skeleton_.plan().entry());
  VPValue* holds = premise_;
  for (VPValue* mask : masks_) holds = entry.And(holds, mask);
  for (const VPMemoryRecipe* load : untested_) {
    for (const VPMemoryRecipe* store : StoresBefore(*load))
      holds = entry.And(holds, AreApart(*store, *load));
  }
  return holds;
}

llvm::DenseSet<const VPRecipe*> SteeringRecipes(const VPRegionBlock& loop, bool exits_too) {
  llvm::DenseSet<const VPRecipe*> steering;
  llvm::SmallVector<const VPValue*> pending;
  for (const VPRecipe* recipe : RecipesIn(loop)) {
    if (const auto* access = dyn_cast<VPMemoryRecipe>(recipe)) pending.push_back(access->address());
    if (exits_too && (recipe->Is(Opcode::kExitIf) || recipe->Is(Opcode::kLoopUntil)))
      pending.push_back(recipe->operand(0));
  }
  while (!pending.empty()) {
    const VPRecipe* def = pending.pop_back_val()->def();
    if (def && loop.Contains(def) && steering.insert(def).second)
      llvm::append_range(pending, def->inputs());
  }
  return steering;
}

}  // namespace vplan
