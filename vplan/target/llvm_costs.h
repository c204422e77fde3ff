#ifndef VPLAN_TARGET_LLVM_COSTS_H_
#define VPLAN_TARGET_LLVM_COSTS_H_

#include "vplan/ir/recipe.h"

namespace llvm {
class TargetTransformInfo;
}  // namespace llvm

namespace vplan {

// A lane of a value in lanes form is a scalar.
llvm::Type* LlvmTypeOf(const VPType& type);

// LLVM's reciprocal throughput of a recipe, or of one lane of it: about the number of instructions.
// Infinite if LLVM cannot emit it. Recipes that LLVM has no hook for count as one.
double LlvmCostOf(const VPRecipe& recipe, const llvm::TargetTransformInfo& tti);

}  // namespace vplan

#endif  // VPLAN_TARGET_LLVM_COSTS_H_
