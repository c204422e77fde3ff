// What the element-wise opcodes do to one lane.

#ifndef VPLAN_INTERP_OPERATION_H_
#define VPLAN_INTERP_OPERATION_H_

#include <cstdint>

#include "vplan/interp/lane.h"
#include "vplan/interp/memory.h"
#include "vplan/ir/recipe.h"

namespace vplan::interp {

using Arguments = llvm::ArrayRef<const Lane*>;

// All of a recipe that its result depends on, but for its operands.
struct Operation {
  // A call to a vector variant is the operation of its scalar function.
  static Operation Of(const VPRecipe& recipe);
  static Operation Of(Combiner combiner, llvm::Type* type, Flags flags);

  Opcode opcode;
  Flags flags = 0;
  llvm::Type* operand_type = nullptr;  // That of the first operand.
  llvm::Type* type = nullptr;          // That of the result.
  unsigned width = 0;                  // Likewise.
  bool is_float = false;               // Likewise.
  Predicate predicate = Predicate::kFalse;
  int64_t scale = 0;
  unsigned intrinsic = 0;
  uint64_t callee = 0;  // A digest of its name; 0 if it is no live-in.
};

// Why applying `operation` is undefined, or null.
const char* TrapOf(const Operation& operation, Arguments arguments);

// The result, or poison where `TrapOf` objects. `inbounds` counts only if `memory` is given.
Lane Apply(const Operation& operation, Arguments arguments, const Memory* memory = nullptr);

// Whether `nnan` or `ninf` makes poison of `lane`.
bool IsExcluded(Flags flags, const Lane& lane, const llvm::Type* type);

// The induction of `operation` at a 64-bit index.
Lane InductionAt(const Operation& operation, const Lane& start, const Lane& step, uint64_t index);

// Stands for the function and the arguments of a `call`.
uint64_t DigestOfCall(const Operation& call, Arguments arguments);

}  // namespace vplan::interp

#endif  // VPLAN_INTERP_OPERATION_H_
