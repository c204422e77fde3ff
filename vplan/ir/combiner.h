#ifndef VPLAN_IR_COMBINER_H_
#define VPLAN_IR_COMBINER_H_

#include <optional>

#include "vplan/ir/recipe.h"

namespace vplan {

struct CombinerInfo {
  llvm::StringRef spelling;
  Opcode opcode;
  unsigned intrinsic;  // If the opcode is `intrinsic`.
  bool idempotent;     // Combining a value with itself gives that value.
};

const CombinerInfo& InfoOf(Combiner combiner);
std::optional<Combiner> ParseCombiner(llvm::StringRef spelling);

// The combiner that `recipe` applies to its two operands, whether or not its flags allow another
// order.
std::optional<Combiner> CombinerOf(const VPRecipe& recipe);

// The value that leaves the other operand as it is, and is not poison under `flags`.
VPValue* IdentityOf(Combiner combiner, llvm::Type* type, Flags flags, VPlan& plan);

}  // namespace vplan

#endif  // VPLAN_IR_COMBINER_H_
