#include "passes/fold_tail.h"

#include "passes/counters.h"
#include "passes/exits.h"
#include "passes/masking.h"
#include "passes/skeleton.h"
#include "vplan/ir/combiner.h"

namespace vplan {
namespace {

// Whether the lanes that are off could be made to leave the recurrence as it is.
bool Freeze(VPLoopPhiRecipe& phi, VPValue* active) {
  // In these a lane feeds only later lanes, and the loop resumes from the last one that is on.
  if (llvm::is_contained({Role::kPrevious, Role::kScan, Role::kLinear, Role::kSerial},
                         phi.role())) {
    return true;
  }
  VPRecipe* next = phi.next()->def();
  if (!next) return false;
  VPBuilder builder = VPBuilder::Before(next);
  switch (phi.role()) {
    case Role::kReduction:
    case Role::kOrdered: {
      const unsigned term = next->operand(0) == phi.result();
      VPValue* identity =
          IdentityOf(phi.combiner(), phi.result()->scalar_type(), next->flags(), phi.plan());
      next->SetOperand(term, builder.Select(active, next->operand(term), identity));
      return true;
    }
    case Role::kCounter: {
      VPValue* counted = CountedMask(phi);
      if (!counted) return false;
      next->SetOperand(next->operand(0) == phi.result(),
                       builder.Cast(Opcode::kZExt, builder.And(active, counted),
                                    phi.result()->scalar_type()));
      return true;
    }
    case Role::kSelected:
      if (next->operand(2) != phi.result()) return false;
      next->SetOperand(0, builder.And(active, next->operand(0)));
      return true;
    default:
      return false;
  }
}

}  // namespace

PassResult FoldTail(VPlan& plan, const PassContext& context) {
  bool changed = false;
  for (VPRegionBlock* loop : plan.VectorLoops()) {
    const std::optional<Skeleton> stage = Skeleton::Around(*loop);
    if (!stage || !loop->loop().folded || loop->loop().widened) continue;
    if (MayOverrun(*loop)) continue;
    if (stage->HasEarlyExit())
      return Refusal{"the tail of a loop with an early exit cannot be masked"};
    const auto recipes = RecipesIn(*loop);
    const Shapes shapes(*loop);
    VPValue* active = VPBuilder::AtStart(loop->entry())
                          .From(*loop->iterate())
                          .Compare(Predicate::kUlt, loop->canonical_iv(), stage->limit());
    active->def()->result()->set_name("active");
    RestrictToLanes(recipes, active, shapes);
    for (VPLoopPhiRecipe* phi : loop->LoopPhis()) {
      if (!Freeze(*phi, active)) return Refusal{"{0} cannot run under a mask", {Subject::Of(*phi)}};
    }
    for (VPRecipe* user : llvm::to_vector(loop->canonical_iv()->users())) {
      if (user->Is(Opcode::kResume)) user->ReplaceWith(stage->limit());
    }
    changed = true;
  }
  return PassResult::Changed(changed);
}

}  // namespace vplan
