#include "passes/nests/make_child_loops_uniform.h"

#include "passes/support/masking.h"
#include "vplan/analysis/spine.h"
#include "vplan/ir/builder.h"

namespace vplan {
namespace {

VPLoopPhiRecipe* RunWhileAnyLive(VPRegionBlock& child) {
  VPlan& plan = child.plan();
  VPRecipe* latch = child.exiting()->terminator();
  const auto recipes = RecipesIn(child);
  VPBuilder header = VPBuilder::AtStart(child.entry()).From(*latch);
  VPBuilder end = VPBuilder::Before(latch);
  VPLoopPhiRecipe* live = header.LoopPhi(plan.GetBool(true));
  live->result()->set_name("live");
  live->SetNext(end.And(live->result(), end.Not(latch->operand(0))));
  latch->SetOperand(0, end.Not(end.Any(live->next())));

  auto is_outside = [&](const VPUse& use) { return !child.Contains(use.recipe()); };
  for (VPRecipe* recipe : recipes) {
    for (VPValue* value : recipe->results()) {
      if (llvm::none_of(value->uses(), is_outside)) continue;
      VPLoopPhiRecipe* kept = header.LoopPhi(plan.GetPoison(value->scalar_type()));
      kept->SetNext(end.Select(live->result(), value, kept->result()));
      value->ReplaceUsesIf(kept->next(), is_outside);
    }
  }
  return live;
}

bool MakeUniform(VPRegionBlock& loop) {
  const auto loops = LoopsIn(loop);
  const auto children = llvm::ArrayRef(loops).drop_front();
  // What lanes keep from one loop varies, and may make the exit of another vary.
  llvm::DenseMap<VPRegionBlock*, VPLoopPhiRecipe*> live_lanes;
  for (bool progress = !children.empty(); progress;) {
    progress = false;
    const Shapes shapes(loop);
    for (VPRegionBlock* child : children) {
      if (shapes.IsUniform(child->exiting()->terminator()->operand(0))) continue;
      live_lanes[child] = RunWhileAnyLive(*child);
      progress = true;
    }
  }

  bool changed = !live_lanes.empty();
  for (VPRegionBlock* child : llvm::reverse(children)) {
    const Shapes shapes(loop);
    VPValue* entering = EntryMask(*child);
    if (entering && shapes.IsUniform(entering)) entering = nullptr;
    if (entering) RestrictToLanes(RecipesIn(*child->preheader()), entering, shapes);
    if (VPLoopPhiRecipe* live = live_lanes.lookup(child)) {
      if (entering) live->SetStart(entering);
      auto recipes = RecipesIn(*child);
      llvm::erase_if(recipes, [&](const VPRecipe* recipe) {
        return recipe->Is(Opcode::kAny) && recipe->operand(0) == live->next();
      });
      RestrictToLanes(recipes, live->result(), shapes);
    } else if (entering) {
      RestrictToLanes(RecipesIn(*child), entering, shapes);
      changed = true;
    }
  }
  return changed;
}

}  // namespace

PassResult MakeChildLoopsUniform(VPlan& plan, const PassContext& context) {
  bool changed = false;
  for (VPRegionBlock* loop : plan.VectorLoops()) changed |= MakeUniform(*loop);
  return PassResult::Changed(changed);
}

}  // namespace vplan
