// What the replacement of a loop and that of a block have in common.

#ifndef VPLAN_CODEGEN_SOURCE_H_
#define VPLAN_CODEGEN_SOURCE_H_

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/IntrinsicInst.h"

namespace vplan {

inline llvm::Value* Behind(const void* handle) {
  return const_cast<llvm::Value*>(static_cast<const llvm::Value*>(handle));
}

// MemorySanitizer knows too little of the target's intrinsics, and of `vector.compress`, to tell
// the lanes that are used from the others.
inline bool NeedsPortableCode(const llvm::Function& function) {
  return function.hasFnAttribute(llvm::Attribute::SanitizeMemory);
}

// A plan has no lifetime markers, so its code would touch the variables of `source` while they
// count as dead. Without any marker they live as long as the function.
inline void ExtendLifetimes(llvm::ArrayRef<llvm::BasicBlock*> source) {
  llvm::SetVector<llvm::Value*> variables;
  for (llvm::BasicBlock* block : source) {
    for (llvm::Instruction& instruction : *block) {
      if (instruction.isLifetimeStartOrEnd() &&
          llvm::isa<llvm::AllocaInst>(instruction.getOperand(0)))
        variables.insert(instruction.getOperand(0));
    }
  }
  for (llvm::Value* variable : variables) {
    for (llvm::User* user : llvm::make_early_inc_range(variable->users())) {
      if (auto* marker = llvm::dyn_cast<llvm::LifetimeIntrinsic>(user)) marker->eraseFromParent();
    }
  }
}

}  // namespace vplan

#endif  // VPLAN_CODEGEN_SOURCE_H_
