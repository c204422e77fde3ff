#ifndef PASSES_VECTOR_VARIANTS_H_
#define PASSES_VECTOR_VARIANTS_H_

#include "vplan/ir/plan.h"

namespace vplan {

// The widest variant that serves `call` at `vf`, unmasked if possible, or null.
inline const VectorVariant* FindVariant(const VPRecipe& call, llvm::ElementCount vf) {
  const auto* callee = dyn_cast<VPExternalDef>(call.operand(0));
  const VectorVariant* found = nullptr;
  for (const VectorVariant& variant : call.plan().info().variants) {
    if (!callee || variant.scalar != &callee->description() ||
        !vf.hasKnownScalarFactor(variant.lanes) || (call.mask() && !variant.masked))
      continue;
    auto rank = [](const VectorVariant& of) {
      return std::pair(of.lanes.getKnownMinValue(), !of.masked);
    };
    if (!found || rank(variant) > rank(*found)) found = &variant;
  }
  return found;
}

}  // namespace vplan

#endif  // PASSES_VECTOR_VARIANTS_H_
