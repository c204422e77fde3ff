#include "passes/choices.h"

namespace vplan {
namespace {

constexpr int kMaxDepth = 1000;  // Of recursion.

struct Flattener {
  std::optional<Choice> Of(VPValue* value, int depth = 0) {
    if (auto found = known.find(value); found != known.end()) return found->second;
    if (!depends(value)) return Choice{builder.plan().GetBool(true), value};
    const auto* select = DefinedBy<VPSelectRecipe>(value);
    if (!select || depends(select->condition()) || depth == kMaxDepth) return std::nullopt;
    const std::optional<Choice> a = Of(select->if_true(), depth + 1);
    const std::optional<Choice> b = a ? Of(select->if_false(), depth + 1) : std::nullopt;
    if (!b) return std::nullopt;
    VPValue* condition = select->condition();
    VPValue* is_new = nullptr;
    if (IsZero(b->is_new)) {
      is_new = builder.And(condition, a->is_new);
    } else if (IsZero(a->is_new)) {
      is_new = builder.And(builder.Not(condition), b->is_new);
    } else {
      is_new = builder.Select(condition, a->is_new, b->is_new);
    }
    return known[value] = {is_new, builder.Select(condition, a->value, b->value)};
  }

  llvm::function_ref<bool(const VPValue*)> depends;
  VPBuilder& builder;
  llvm::DenseMap<const VPValue*, Choice> known;
};

}  // namespace

std::optional<Choice> MatchChoice(VPValue* next, const VPLoopPhiRecipe& phi,
                                  llvm::function_ref<bool(const VPValue*)> depends,
                                  VPBuilder& builder) {
  VPlan& plan = builder.plan();
  const Choice old{plan.GetBool(false), plan.GetPoison(next->scalar_type())};
  return Flattener{depends, builder, {{phi.result(), old}}}.Of(next);
}

std::optional<Choice> MatchChoice(const Cycle& cycle) {
  auto depends = [&](const VPValue* value) { return cycle.Contains(value); };
  auto passes_on = [&](const VPRecipe* recipe) {
    const auto* select = dyn_cast<VPSelectRecipe>(recipe);
    return select && !depends(select->condition());
  };
  if (!llvm::all_of(cycle.recipes(), passes_on)) return std::nullopt;
  VPBuilder builder = VPBuilder::Before(cycle.phi().next()->def());
  return MatchChoice(cycle.phi().next(), cycle.phi(), depends, builder);
}

void SetChoice(VPLoopPhiRecipe& phi, const Choice& choice, VPBuilder& builder) {
  phi.SetNext(builder.Value(Opcode::kSelect, {choice.is_new, choice.value, phi.result()},
                            phi.result()->type()));
}

}  // namespace vplan
