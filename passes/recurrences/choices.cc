#include "passes/recurrences/choices.h"

namespace vplan {
namespace {

// `BuildChoice` recurses through them.
constexpr size_t kMaxSelects = 2000;

struct Flattener {
  Choice Of(VPValue* value) {
    if (auto found = known.find(value); found != known.end()) return found->second;
    if (!depends(value)) return {builder.plan().GetBool(true), value};
    const auto& select = *cast<VPSelectRecipe>(value->def());
    const Choice a = Of(select.if_true());
    const Choice b = Of(select.if_false());
    return known[value] = {SelectMask(select.condition(), a.is_new, b.is_new, builder),
                           builder.Select(select.condition(), a.value, b.value)};
  }

  Dependent depends;
  VPBuilder& builder;
  llvm::DenseMap<const VPValue*, Choice> known;
};

}  // namespace

bool IsChoice(const VPValue* next, const VPLoopPhiRecipe& phi, Dependent depends) {
  llvm::SetVector<const VPValue*> values;
  values.insert(next);
  for (size_t i = 0; i < values.size(); ++i) {
    if (values[i] == phi.result() || !depends(values[i])) continue;
    const auto* select = DefinedBy<VPSelectRecipe>(values[i]);
    if (!select || depends(select->condition()) || i > kMaxSelects) return false;
    values.insert_range(select->operands().drop_front());
  }
  return true;
}

bool IsChoice(const Cycle& cycle) {
  return IsChoice(cycle.phi().next(), cycle.phi(),
                  [&](const VPValue* value) { return cycle.Contains(value); });
}

Choice BuildChoice(VPValue* next, const VPLoopPhiRecipe& phi, Dependent depends,
                   VPBuilder& builder) {
  VPlan& plan = builder.plan();
  const Choice old{plan.GetBool(false), plan.GetPoison(next->scalar_type())};
  return Flattener{depends, builder, {{phi.result(), old}}}.Of(next);
}

Choice BuildChoice(const Cycle& cycle) {
  VPBuilder builder = VPBuilder::Before(cycle.phi().next()->def());
  return BuildChoice(
      cycle.phi().next(), cycle.phi(), [&](const VPValue* value) { return cycle.Contains(value); },
      builder);
}

VPValue* SelectMask(VPValue* condition, VPValue* a, VPValue* b, VPBuilder& builder) {
  if (IsZero(b)) return builder.And(condition, a);
  return IsZero(a) ? builder.And(builder.Not(condition), b) : builder.Select(condition, a, b);
}

void SetChoice(VPLoopPhiRecipe& phi, const Choice& choice, VPBuilder& builder) {
  phi.SetNext(builder.Value(Opcode::kSelect, {choice.is_new, choice.value, phi.result()},
                            phi.result()->type()));
}

}  // namespace vplan
