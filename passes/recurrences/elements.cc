#include "passes/recurrences/elements.h"

namespace vplan {

Element BuildElement(VPValue* next, const VPValue* variable, Dependent depends,
                     const Family& family, Step step) {
  llvm::DenseMap<const VPValue*, Element> elements = {{variable, family.Identity()}};
  auto element_of = [&](VPValue* value) {
    const auto known = elements.find(value);
    return known != elements.end() ? known->second : family.Start(value);
  };
  auto is_open = [&](const VPValue* value) { return !elements.contains(value) && depends(value); };
  llvm::SmallVector<VPRecipe*> path;
  if (is_open(next)) path.push_back(next->def());
  while (!path.empty()) {
    VPRecipe& recipe = *path.back();
    const auto* select = dyn_cast<VPSelectRecipe>(&recipe);
    const llvm::ArrayRef<VPValue*> inputs = recipe.operands().drop_front(select ? 1 : 0);
    if (const auto* open = llvm::find_if(inputs, is_open); open != inputs.end()) {
      path.push_back((*open)->def());
      continue;
    }
    VPBuilder builder = VPBuilder::Before(path.pop_back_val());
    Element element = select ? family.Choose(select->condition(), element_of(select->if_true()),
                                             element_of(select->if_false()), builder)
                             : step(recipe, element_of, builder);
    elements[recipe.result()] = std::move(element);
  }
  return element_of(next);
}

Element BuildElement(const Cycle& cycle, const Family& family, Step step) {
  return BuildElement(
      cycle.phi().next(), cycle.phi().result(),
      [&](const VPValue* value) { return cycle.Contains(value); }, family, step);
}

VPValue* BuildTerm(const VPRecipe& recipe, const AccumulationStep& step, Flags flags,
                   VPBuilder& builder) {
  if (step.factor) return builder.Binary(Opcode::kFMul, step.term, step.factor, flags | kContract);
  if (step.negated) {
    return step.combiner == Combiner::kAdd
               ? builder.Sub(builder.Int(step.term, 0), step.term)
               : builder.Value(Opcode::kFNeg, step.term, step.chain->type());
  }
  const bool may_skip = recipe.Is(Opcode::kLogicalAnd) || recipe.Is(Opcode::kLogicalOr);
  return may_skip ? builder.Freeze(step.term) : step.term;
}

Segment BuildSegment(const Cycle& cycle, const Accumulation& accumulation) {
  VPlan& plan = cycle.phi().plan();
  const Monoid monoid(plan, cycle.phi().result()->scalar_type(), accumulation.combiner,
                      accumulation.flags);
  const Restarts family(plan, plan.mask_type(), &monoid);
  const Element element = BuildElement(
      cycle, family, [&](const VPRecipe& recipe, ElementOf element_of, VPBuilder& builder) {
        const AccumulationStep step = *MatchStep(recipe, cycle);
        VPValue* term = BuildTerm(recipe, step, accumulation.flags, builder);
        return family.Compose(element_of(step.chain), family.Wrap({term}), builder);
      });
  return {element[0], element[1], element[2]};
}

}  // namespace vplan
