// The instructions that a tree can hold.

#ifndef VPLAN_FRONTEND_NESTS_PLAIN_H_
#define VPLAN_FRONTEND_NESTS_PLAIN_H_

#include "llvm/IR/Instruction.h"
#include "vplan/nest/tree.h"

namespace vplan::nest {

bool IsPlainType(const llvm::Type* type);
// It only tells the optimizer something, and may be dropped.
bool IsHint(const llvm::Instruction& instruction);

// The one code that a call to the math library may leave in `errno`. Calls with the same code may
// run in any order, and more than once.
enum class ErrnoCode : uint8_t { kNone, kDomain, kRange };
ErrnoCode ErrnoCodeOf(const llvm::Instruction& instruction);

Opcode OpcodeOf(const llvm::Instruction& instruction);

}  // namespace vplan::nest

#endif  // VPLAN_FRONTEND_NESTS_PLAIN_H_
