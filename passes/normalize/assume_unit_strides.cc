#include "passes/normalize/assume_unit_strides.h"

#include "vplan/analysis/affine.h"

namespace vplan {

PassResult AssumeUnitStrides(const Skeleton& skeleton, const PassContext& context) {
  if (skeleton.loop->num_blocks() > 1 || skeleton.plan().info().hints.optimize_size) {
    return PassResult::Unchanged();
  }
  AffineAnalysis affine(*skeleton.loop);
  bool changed = false;
  for (VPRecipe* recipe : RecipesIn(*skeleton.loop)) {
    const auto* memory = dyn_cast<VPMemoryRecipe>(recipe);
    const auto* address = memory ? DefinedBy<VPInductionRecipe>(memory->address()) : nullptr;
    if (!address || AsInteger(address->step()) || skeleton.loop->Defines(address->step())) continue;
    const int64_t bytes = memory->element_bytes();
    const Polynomial stride = affine.Of(address->step());
    if (stride.terms().size() != 1) continue;
    const auto& [symbol, coefficient] = *stride.terms().begin();
    const Polynomial start = affine.Of(address->start());
    const bool has_column = llvm::any_of(start.terms(), [&](const auto& term) {
      return term.first.size() == 1 && term.first != symbol &&
             affine.atom(term.first.front()).value->scalar_type()->isIntegerTy();
    });
    if (symbol.size() != 1 || coefficient != bytes || has_column) continue;

    VPValue* step = address->step();
    VPValue* unit = skeleton.plan().GetIndex(bytes);
    skeleton.Require(skeleton.InGuards().Compare(Predicate::kEq, step, unit),
                     "the access at " + PositionOf(*memory) + " has a stride of one element");
    step->ReplaceUsesIf(unit,
                        [&](const VPUse& use) { return skeleton.loop->Contains(use.recipe()); });
    changed = true;
  }
  return PassResult::Changed(changed);
}

}  // namespace vplan
