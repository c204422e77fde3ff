#include "passes/widen/fold_tail.h"

#include "passes/support/masking.h"
#include "vplan/analysis/exits.h"
#include "vplan/analysis/roles.h"
#include "vplan/ir/skeleton.h"

namespace vplan {
namespace {

// Whether the lanes that are off could be made to leave the recurrence as it is.
bool Freeze(VPLoopPhiRecipe& phi, VPValue* active) {
  // In these a lane feeds only later lanes, and the loop resumes from the last one that is on.
  if (llvm::is_contained({Role::kPrevious, Role::kScan, Role::kLinear, Role::kSerial},
                         phi.role())) {
    return true;
  }
  if (phi.role() != Role::kCounter) return RestrictRecurrence(phi, active);
  VPValue* counted = CountedMask(phi);
  if (!counted) return false;
  VPRecipe* next = phi.next()->def();
  VPBuilder builder = VPBuilder::Before(next);
  // `Cast` would fold a constant mask away.
  next->SetOperand(
      next->operand(0) == phi.result(),
      builder.Value(Opcode::kZExt, builder.And(active, counted), phi.result()->type()));
  return true;
}

}  // namespace

PassResult FoldTail(VPlan& plan, const PassContext& context) {
  bool changed = false;
  for (VPRegionBlock* loop : plan.VectorLoops()) {
    const std::optional<Section> section = Section::Around(*loop);
    if (!section || !loop->loop().folded || loop->loop().widened) continue;
    if (MayOverrun(*loop)) continue;
    if (section->HasEarlyExit())
      return Refusal{"the tail of a loop with an early exit cannot be masked"};
    const auto recipes = RecipesIn(*loop);
    const Shapes shapes(*loop);
    VPValue* active = VPBuilder::AtStart(loop->entry())
                          .From(*loop->iterate())
                          .Compare(Predicate::kUlt, loop->canonical_iv(), section->limit());
    active->def()->result()->set_name("active");
    RestrictToLanes(recipes, active, shapes);
    for (VPLoopPhiRecipe* phi : loop->LoopPhis()) {
      if (!Freeze(*phi, active)) return Refusal{"{0} cannot run under a mask", {Subject::Of(*phi)}};
    }
    for (VPRecipe* user : llvm::to_vector(loop->canonical_iv()->users())) {
      if (user->Is(Opcode::kResume)) user->ReplaceWith(section->limit());
    }
    changed = true;
  }
  return PassResult::Changed(changed);
}

}  // namespace vplan
