#include "vplan/analysis/shapes.h"

namespace vplan {

Shapes::Shapes(const VPRegionBlock& loop) : loop_(loop) {
  llvm::SmallVector<const VPValue*> pending;
  auto vary = [&](const VPValue* value) {
    if (varying_.insert(value).second) pending.push_back(value);
  };
  vary(loop.canonical_iv());
  for (const VPRecipe* phi : loop.LoopPhis()) vary(phi->result());
  while (!pending.empty()) {
    for (const VPUse& use : pending.pop_back_val()->uses()) {
      const VPRecipe* user = use.recipe();
      // A mask decides whether a lane gets the value, not what the value is.
      const bool is_mask = use.index == user->inputs().size();
      if (is_mask || user->Is(Opcode::kAny) || !loop.Contains(user)) continue;
      llvm::for_each(user->results(), vary);
    }
  }
}

Shape Shapes::Of(const VPValue* value) const {
  if (IsUniform(value)) return Shape::kUniform;
  const auto* induction = DefinedBy<VPInductionRecipe>(value);
  const bool strided = induction && induction->index() == loop_.canonical_iv() &&
                       IsUniform(induction->start()) && IsUniform(induction->step());
  return strided || value == loop_.canonical_iv() ? Shape::kStrided : Shape::kVarying;
}

}  // namespace vplan
