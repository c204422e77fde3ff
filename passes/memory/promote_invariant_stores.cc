#include "passes/memory/promote_invariant_stores.h"

#include "passes/cleanup/remove_dead_recipes.h"
#include "vplan/analysis/dependences.h"
#include "vplan/analysis/spine.h"

namespace vplan {
namespace {

bool CanPromote(llvm::ArrayRef<VPMemoryRecipe*> accesses, const Stream& stream,
                const DependenceGraph& graph, const VPRegionBlock& loop) {
  const VPMemoryRecipe* first = accesses.front();
  auto is_alike = [&](const VPMemoryRecipe* other) {
    return other->data()->type() == first->data()->type() && OnSpine(*other, loop);
  };
  auto is_distinct = [&](const MemoryAccess& other) {
    const MemoryAccess& ours = graph.AccessOf(first);
    return other.offset == ours.offset || other.offset >= ours.offset + ours.bytes ||
           other.offset + other.bytes <= ours.offset;
  };
  auto is_separate = [&](const Stream& other) {
    return &other == &stream || !graph.FindConflict(stream, other, Separation::kGuarded);
  };
  return !loop.Defines(first->address()) && llvm::all_of(accesses, is_alike) &&
         llvm::any_of(accesses, [](const VPRecipe* access) { return access->MayWrite(); }) &&
         llvm::any_of(accesses, [](const VPRecipe* access) { return !access->mask(); }) &&
         llvm::all_of(stream.accesses, is_distinct) && llvm::all_of(graph.streams(), is_separate);
}

VPValue* ValueAfterLoop(VPValue* value, VPRegionBlock& loop, VPBuilder& after) {
  for (const VPLoopPhiRecipe* phi : loop.LoopPhis()) {
    if (phi->next() == value) return after.Value(Opcode::kResume, phi->result(), value->type());
  }
  return value;
}

void Promote(llvm::ArrayRef<VPMemoryRecipe*> accesses, VPRegionBlock& loop) {
  VPlan& plan = loop.plan();
  const VPMemoryRecipe* first = accesses.front();
  VPValue* address = first->address();
  const int64_t align =
      llvm::find_if(accesses, [](const VPRecipe* access) { return !access->mask(); })[0]->Get(
          Attr::kAlign);
  VPBuilder header = VPBuilder::AtStart(loop.entry()).From(*first);
  VPBuilder after = VPBuilder::AtEnd(loop.exit_block()).From(*first);
  VPLoopPhiRecipe* variable = header.LoopPhi(
      VPBuilder::AtEnd(loop.preheader())
          .From(*first)
          .Value(Opcode::kLoad, address, first->data()->type(), {{Attr::kAlign, align}}));
  VPLoopPhiRecipe* written = header.LoopPhi(plan.GetBool(false));

  VPValue* value = variable->result();
  VPValue* was_written = written->result();
  for (VPMemoryRecipe* access : accesses) {
    if (access->MayRead()) {
      access->ReplaceWith(value);
      continue;
    }
    VPBuilder builder = VPBuilder::Before(access);
    VPValue* mask = access->mask() ? access->mask() : plan.GetBool(true);
    value = builder.Select(mask, access->data(), value);
    was_written = builder.Binary(Opcode::kOr, was_written, mask);
    access->Erase();
  }
  // A phi that nothing reads would stand in the way of the reduction that it copies.
  if (variable->result()->HasUses()) variable->SetNext(value);
  written->SetNext(was_written);
  VPValue* mask = IsOne(was_written) ? nullptr : ValueAfterLoop(was_written, loop, after);
  after
      .Create(Opcode::kStore, {ValueAfterLoop(value, loop, after), address}, {},
              {{Attr::kAlign, align}})
      ->SetMask(mask);
}

}  // namespace

PassResult PromoteInvariantStores(const Skeleton& skeleton, const PassContext& context) {
  if (skeleton.HasEarlyExit()) return PassResult::Unchanged();
  const DependenceGraph graph(*skeleton.loop);
  std::vector<std::vector<VPMemoryRecipe*>> variables;
  for (const Stream& stream : graph.streams()) {
    if (!stream.writes || stream.ConstantStride() != 0) continue;
    std::map<int64_t, std::vector<VPMemoryRecipe*>> by_offset;
    for (const MemoryAccess& access : stream.accesses)
      by_offset[access.offset].push_back(access.recipe);
    for (const auto& [offset, accesses] : by_offset) {
      if (CanPromote(accesses, stream, graph, *skeleton.loop)) variables.push_back(accesses);
    }
  }
  for (const auto& accesses : variables) Promote(accesses, *skeleton.loop);
  if (!variables.empty()) (void)RemoveDeadRecipes(skeleton.plan(), context);
  return PassResult::Changed(!variables.empty());
}

}  // namespace vplan
