#include "passes/recurrences/classify_recurrences.h"

#include "passes/cleanup/remove_dead_recipes.h"
#include "passes/cleanup/simplify.h"
#include "passes/recurrences/clamped_sums.h"
#include "passes/recurrences/extremes.h"
#include "passes/recurrences/factor_choices.h"
#include "passes/recurrences/ordered_extremes.h"
#include "passes/recurrences/plain_cycles.h"
#include "passes/recurrences/reductions.h"
#include "passes/recurrences/saturating_sums.h"
#include "passes/recurrences/scans.h"
#include "passes/recurrences/selections.h"
#include "passes/recurrences/serial_cycles.h"
#include "passes/recurrences/sticky_nans.h"
#include "vplan/analysis/recurrences.h"
#include "vplan/analysis/spine.h"

namespace vplan {
namespace {

Refusal Explain(const Knot& knot) {
  const Subject variable = Subject::Of(*knot.phis().front());
  if (knot.phis().size() > 1) {
    return {"{0} depends on its value in an earlier iteration, through {1}",
            {variable, Subject::Of(*knot.recipes().back())}};
  }
  const Cycle cycle(*knot.phis().front());
  const bool is_float = cycle.phi().result()->scalar_type()->isFloatingPointTy();
  if (MatchAccumulation(cycle) && is_float) {
    return {std::string("{0} is a floating-point ") +
                (cycle.FindObserver() ? "scan" : "reduction") +
                ", and another order would round differently",
            {variable},
            Cure::kReorder};
  }
  const VPRecipe* culprit = *llvm::find_if(cycle.recipes(), [&](const VPRecipe* recipe) {
    return recipe == cycle.recipes().back() || !MatchStep(*recipe, cycle);
  });
  if (ChildAround(*culprit, cycle.phi().loop()) && culprit->origin().line == 0)
    return {"{0} depends on its value in the previous iteration, through an inner loop",
            {variable}};
  return {"{0} depends on its value in the previous iteration, through {1}",
          {variable, Subject::Of(*culprit)},
          is_float ? Cure::kReorder : Cure::kNone};
}

// Whether a value of the cycle is used after the loop in another way than through `resume`.
bool Escapes(const Cycle& cycle) {
  const VPRegionBlock& loop = *cycle.phi().parent()->parent();
  auto escapes = [&](const VPRecipe* member) {
    return llvm::any_of(member->result()->users(), [&](const VPRecipe* user) {
      return !loop.Contains(user) && !user->Is(Opcode::kResume);
    });
  };
  return escapes(&cycle.phi()) || llvm::any_of(cycle.recipes(), escapes);
}

// Gives `phi` a role, or leaves its work to new phis. The cheapest forms come first.
std::optional<Refusal> Classify(VPLoopPhiRecipe& phi) {
  const Knot knot(phi);
  if (knot.recipes().empty()) {
    phi.Set(Attr::kRole, Role::kPrevious);
    return std::nullopt;
  }
  if (knot.phis().size() == 1) {
    const Cycle cycle(phi);
    const bool is_reduced = !Escapes(cycle) && (FormReduction(cycle) || FormLastSelection(cycle) ||
                                                UnsaturateSum(cycle));
    if (is_reduced || NarrowCycle(cycle) || OffsetPointer(cycle) || AlternateSign(cycle) ||
        SplitSegments(cycle) || ClampLast(cycle))
      return std::nullopt;
  }
  if (FormScan(knot) || FormSerial(knot)) return std::nullopt;
  return Explain(knot);
}

// Removing dead recipes after each phi takes quadratic time, so where there are many, the plain
// ones go first and together. Returns whether they did.
bool ClassifyPlainPhis(const VPRegionBlock& loop) {
  constexpr size_t kMany = 32;
  const auto phis = loop.LoopPhis();
  if (phis.size() < kMany) return false;
  for (VPLoopPhiRecipe* phi : phis) {
    if (phi->role() != Role::kUnknown || loop.plan().OutOfBudget()) continue;
    const llvm::SetVector<VPRecipe*> dependents = DependentsOf(*phi);
    if (!dependents.contains(phi)) {
      phi->Set(Attr::kRole, Role::kPrevious);
    } else if (phi->next() != phi->result() &&
               llvm::count_if(dependents, llvm::IsaPred<VPLoopPhiRecipe>) == 1) {
      const Cycle cycle(*phi);
      if (!Escapes(cycle)) FormReduction(cycle);
    }
  }
  return true;
}

VPLoopPhiRecipe* FirstUnknown(const VPRegionBlock& loop) {
  for (VPLoopPhiRecipe* phi : loop.LoopPhis()) {
    if (phi->role() == Role::kUnknown) return phi;
  }
  return nullptr;
}

}  // namespace

PassResult ClassifyRecurrences(VPlan& plan, const PassContext& context) {
  const std::optional<Skeleton> skeleton = Skeleton::Of(plan);
  bool changed = skeleton && FirstUnknown(*skeleton->loop) && AssumeOrderedExtremes(*skeleton);
  if (changed) (void)Simplify(plan, context);
  for (VPRegionBlock* loop : plan.VectorLoops()) {
    if (!FirstUnknown(*loop)) continue;
    changed = true;
    FactorChoices(*loop);
    CarryKeys(*loop);
    UntieExtremes(*loop);
    // A key claims its payloads, which would otherwise make it a scan.
    for (VPLoopPhiRecipe* phi : loop->LoopPhis()) {
      if (phi->role() != Role::kUnknown || plan.OutOfBudget()) continue;
      FormMinMax(*phi);
      SplitOffNans(*phi);
      FormKeyedSelection(*phi);
    }
    (void)RemoveDeadRecipes(plan, context);
    if (ClassifyPlainPhis(*loop)) (void)RemoveDeadRecipes(plan, context);
    while (VPLoopPhiRecipe* phi = FirstUnknown(*loop)) {
      if (plan.OutOfBudget()) break;
      if (std::optional<Refusal> refusal = Classify(*phi)) return *refusal;
      (void)RemoveDeadRecipes(plan, context);
    }
  }
  return PassResult::Changed(changed);
}

}  // namespace vplan
