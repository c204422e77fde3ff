#include "passes/recurrences/choices.h"

namespace vplan {

bool IsChoice(const VPValue* next, const VPLoopPhiRecipe& phi, Dependent depends) {
  llvm::SetVector<const VPValue*> values;
  values.insert(next);
  for (size_t i = 0; i < values.size(); ++i) {
    if (values[i] == phi.result() || !depends(values[i])) continue;
    const auto* select = DefinedBy<VPSelectRecipe>(values[i]);
    if (!select || depends(select->condition())) return false;
    values.insert_range(select->operands().drop_front());
  }
  return true;
}

bool IsChoice(const Cycle& cycle) {
  return IsChoice(cycle.phi().next(), cycle.phi(),
                  [&](const VPValue* value) { return cycle.Contains(value); });
}

Choice BuildChoice(VPValue* next, const VPLoopPhiRecipe& phi, Dependent depends) {
  VPlan& plan = phi.plan();
  const Element element =
      BuildElement(next, phi.result(), depends, Restarts(plan, plan.mask_type()), nullptr);
  return {element[1], element[0] ? element[0] : plan.GetPoison(next->scalar_type())};
}

Choice BuildChoice(const Cycle& cycle) {
  return BuildChoice(cycle.phi().next(), cycle.phi(),
                     [&](const VPValue* value) { return cycle.Contains(value); });
}

void SetChoice(VPLoopPhiRecipe& phi, const Choice& choice, VPBuilder& builder) {
  phi.SetNext(builder.Value(Opcode::kSelect, {choice.is_new, choice.value, phi.result()},
                            phi.result()->type()));
}

}  // namespace vplan
