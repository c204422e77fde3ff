#ifndef VPLAN_FRONTEND_MATH_CALLS_H_
#define VPLAN_FRONTEND_MATH_CALLS_H_

#include "vplan/ir/builder.h"

namespace llvm {
class CallInst;
class Instruction;
}  // namespace llvm

namespace vplan {

// A math function that may set `errno`, or yields a `long`, is an instruction for all usual
// arguments. Any other takes a side exit.
bool HasUsualForm(const llvm::Instruction& instruction);

// A call of `sqrt` that cannot set `errno`, since its argument is not negative.
bool IsSafeRoot(const llvm::Instruction& instruction);

struct UsualForm {
  VPValue* is_unusual;
  VPValue* result;
};

UsualForm BuildUsualForm(const llvm::CallInst& call, VPValue* argument, VPBuilder& builder);

}  // namespace vplan

#endif  // VPLAN_FRONTEND_MATH_CALLS_H_
