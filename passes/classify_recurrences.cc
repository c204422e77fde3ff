#include "passes/classify_recurrences.h"

#include "passes/reductions.h"
#include "passes/remove_dead_recipes.h"
#include "vplan/analysis/recurrences.h"

namespace vplan {
namespace {

Refusal Explain(const Cycle& cycle) {
  const Subject variable = Subject::Of(cycle.phi());
  const std::optional<Accumulation> accumulation = MatchAccumulation(cycle);
  if (const VPRecipe* observer = accumulation ? cycle.FindObserver() : nullptr) {
    return {"the running value of {0} is needed in each iteration, by {1}",
            {variable, Subject::Of(*observer)}};
  }
  if (accumulation) {
    return {"{0} is a floating-point reduction, and another order would round differently",
            {variable},
            Cure::kReorder};
  }
  const VPRecipe* culprit = *llvm::find_if(cycle.recipes(), [&](const VPRecipe* recipe) {
    return recipe == cycle.recipes().back() || !MatchStep(*recipe, cycle);
  });
  const bool is_float = cycle.phi().result()->scalar_type()->isFloatingPointTy();
  return {"{0} depends on its value in the previous iteration, through {1}",
          {variable, Subject::Of(*culprit)},
          is_float ? Cure::kReorder : Cure::kNone};
}

// `select %c, %x, %phi`, under any number of conditions.
bool FormSelection(const Cycle& cycle) {
  auto passes_on = [&](const VPRecipe* recipe) {
    const auto* select = dyn_cast<VPSelectRecipe>(recipe);
    return select && !cycle.Contains(select->condition());
  };
  if (!llvm::all_of(cycle.recipes(), passes_on) || cycle.FindObserver()) return false;
  VPLoopPhiRecipe& phi = cycle.phi();
  VPlan& plan = phi.plan();
  // For each value of the cycle: whether it is a new value, and which.
  using Choice = std::pair<VPValue*, VPValue*>;
  llvm::DenseMap<const VPValue*, Choice> choices;
  choices[phi.result()] = {plan.GetBool(false), plan.GetPoison(phi.result()->scalar_type())};
  auto choice_of = [&](VPValue* value) {
    return choices.lookup_or(value, Choice{plan.GetBool(true), value});
  };
  for (VPRecipe* recipe : cycle.recipes()) {
    const auto* select = cast<VPSelectRecipe>(recipe);
    const Choice a = choice_of(select->if_true());
    const Choice b = choice_of(select->if_false());
    VPBuilder builder = VPBuilder::Before(recipe);
    VPValue* condition = select->condition();
    VPValue* is_new =
        IsOne(a.first) && IsZero(b.first) ? condition : builder.Select(condition, a.first, b.first);
    choices[select->result()] = {is_new, builder.Select(condition, a.second, b.second)};
  }
  const auto [is_new, value] = choices[phi.next()];
  VPBuilder builder = VPBuilder::Before(phi.next()->def());
  const VPRegionBlock& loop = *phi.parent()->parent();
  if (loop.Defines(value)) {
    phi.SetNext(builder.Value(Opcode::kSelect, {is_new, value, phi.result()}, value->type()));
    phi.Set(Attr::kRole, Role::kSelected);
    return true;
  }
  // If the value is always the same, it is enough to know whether it was ever chosen.
  VPLoopPhiRecipe* ever = VPBuilder::After(&phi).LoopPhi(plan.GetBool(false));
  ever->SetNext(
      builder.Value(Opcode::kOr, {ever->result(), builder.Freeze(is_new)}, is_new->type()));
  ever->Set(Attr::kRole, Role::kReduction);
  ever->Set(Attr::kCombiner, Combiner::kOr);
  for (VPRecipe* user : llvm::to_vector(phi.result()->users())) {
    if (!user->Is(Opcode::kResume)) continue;
    VPBuilder after = VPBuilder::Before(user);
    user->ReplaceWith(after.Select(after.Value(Opcode::kResume, ever->result(), is_new->type()),
                                   value, phi.start()));
  }
  return true;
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

std::optional<Refusal> Classify(VPLoopPhiRecipe& phi) {
  FormMinMax(phi);
  const Cycle cycle(phi);
  if (cycle.empty()) {
    phi.Set(Attr::kRole, Role::kPrevious);
    return std::nullopt;
  }
  if (Escapes(cycle)) {
    return Refusal{"a value on the way to the next value of {0} is used after the loop",
                   {Subject::Of(phi)}};
  }
  if (FormReduction(cycle) || FormSelection(cycle)) return std::nullopt;
  return Explain(cycle);
}

}  // namespace

PassResult ClassifyRecurrences(VPlan& plan, const PassContext& context) {
  bool changed = false;
  for (VPRegionBlock* loop : plan.VectorLoops()) {
    for (VPLoopPhiRecipe* phi : loop->LoopPhis()) {
      if (phi->role() != Role::kUnknown) continue;
      if (std::optional<Refusal> refusal = Classify(*phi)) return *refusal;
      changed = true;
    }
  }
  if (changed) (void)RemoveDeadRecipes(plan, context);
  return PassResult::Changed(changed);
}

}  // namespace vplan
