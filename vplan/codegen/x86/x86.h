// The emitters of x86's forms. Each relies on the conditions in its row of the table.

#ifndef VPLAN_CODEGEN_X86_X86_H_
#define VPLAN_CODEGEN_X86_X86_H_

#include "vplan/codegen/emitter.h"

namespace vplan::x86 {

// Partial sums.
llvm::Value* SumBytes(Emitter& emitter, const VPRecipe& sum);
llvm::Value* DotBytes(Emitter& emitter, const VPRecipe& dot, unsigned widest_bits);
llvm::Value* MultiplyAddBytes(Emitter& emitter, const VPRecipe& dot);
llvm::Value* MultiplyAddWords(Emitter& emitter, const VPRecipe& dot);
llvm::Value* MultiplyAddPairs(Emitter& emitter, const VPRecipe& pairs);

// Loads a power of two of bytes into the low lanes of a vector of bytes.
llvm::Value* LoadAhead(Emitter& emitter, llvm::Value* address, unsigned bytes);

}  // namespace vplan::x86

#endif  // VPLAN_CODEGEN_X86_X86_H_
