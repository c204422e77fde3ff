// The emitters of RISC-V's forms.

#ifndef VPLAN_CODEGEN_RISCV_RISCV_H_
#define VPLAN_CODEGEN_RISCV_RISCV_H_

#include "vplan/codegen/emitter.h"

namespace vplan::riscv {

// Loads a power of two of bytes as a vector of them.
llvm::Value* LoadAhead(llvm::IRBuilderBase& builder, llvm::Value* address,
                       llvm::ElementCount bytes);

}  // namespace vplan::riscv

#endif  // VPLAN_CODEGEN_RISCV_RISCV_H_
