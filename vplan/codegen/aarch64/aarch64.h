// The emitters of AArch64's forms. Each relies on the conditions in its row of the table.

#ifndef VPLAN_CODEGEN_AARCH64_AARCH64_H_
#define VPLAN_CODEGEN_AARCH64_AARCH64_H_

#include "vplan/codegen/emitter.h"

namespace vplan::aarch64 {

// Loads a power of two of bytes into the low lanes of a vector of bytes.
llvm::Value* LoadAhead(llvm::IRBuilderBase& builder, llvm::Value* address,
                       llvm::ElementCount bytes);

// SVE's accesses to records of two to four fields. The load yields a structure of them.
llvm::Value* LoadStructures(llvm::IRBuilderBase& builder, llvm::Type* field, unsigned fields,
                            llvm::Value* address, llvm::Value* mask);
llvm::Value* StoreStructures(llvm::IRBuilderBase& builder, Values fields, llvm::Value* address,
                             llvm::Value* mask);

}  // namespace vplan::aarch64

#endif  // VPLAN_CODEGEN_AARCH64_AARCH64_H_
