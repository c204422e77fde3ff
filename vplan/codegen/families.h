// The recipes that neither branch nor merge, by family. recipes.cc says which opcode goes where.

#ifndef VPLAN_CODEGEN_FAMILIES_H_
#define VPLAN_CODEGEN_FAMILIES_H_

#include "vplan/codegen/emitter.h"

namespace vplan {

// Emits the whole recipe and sets its results. Given `only_lane`, it leaves out the other lanes of
// a recipe in lanes form.
void EmitRecipe(Emitter& emitter, const VPRecipe& recipe, std::optional<unsigned> only_lane = {});

// Its lanes if it is in that form, else 1.
unsigned RunsOf(const VPRecipe& recipe);

// operations.cc. These emit a scalar, a vector, or one lane, and leave a scalar mask to the caller.
llvm::Value* EmitElementwise(Emitter& emitter, const VPRecipe& recipe, unsigned lane);
llvm::Value* EmitInduction(Emitter& emitter, const VPRecipe& recipe, unsigned lane);

// memory.cc. Likewise; a store yields itself.
llvm::Value* EmitAccess(Emitter& emitter, const VPMemoryRecipe& recipe, unsigned lane);
llvm::Align AlignOf(const VPMemoryRecipe& recipe);
// The mask may be null.
llvm::Value* Load(llvm::IRBuilderBase& builder, llvm::Type* type, llvm::Value* address,
                  llvm::Align align, llvm::Value* mask);
llvm::Value* Store(llvm::IRBuilderBase& builder, llvm::Value* value, llvm::Value* address,
                   llvm::Align align, llvm::Value* mask);

// compress.cc. A store yields null.
bool IsPackedAccess(const Isa& isa, const VPMemoryRecipe& recipe);
llvm::Value* EmitPackedAccess(Emitter& emitter, const VPMemoryRecipe& recipe);

// groups.cc
Values EmitLoadGroup(Emitter& emitter, const VPMemoryRecipe& recipe);
void EmitStoreGroup(Emitter& emitter, const VPMemoryRecipe& recipe);

// load_ahead.cc
llvm::Value* EmitLoadAhead(Emitter& emitter, const VPMemoryRecipe& recipe);

// moves.cc
llvm::Value* EmitMove(Emitter& emitter, const VPRecipe& recipe);
Values EmitPack(Emitter& emitter, const VPRecipe& recipe);

// permute.cc
llvm::Value* Permute(Emitter& emitter, llvm::Value* table, llvm::Value* indices);

// masks.cc
llvm::Value* EmitActiveLaneMask(Emitter& emitter, const VPRecipe& recipe);
// A fixed mask of up to 64 lanes as an i64, which the recipes of one block share. LLVM would turn
// shifts of it back into moves of single lanes, so it is opaque.
llvm::Value* MaskBits(Emitter& emitter, const VPValue* mask, const VPRecipe& user);
llvm::Value* EmitMaskQuery(Emitter& emitter, const VPRecipe& recipe);

// reductions.cc
llvm::Value* EmitReduce(Emitter& emitter, const VPRecipe& recipe);
llvm::Value* EmitPartialSum(Emitter& emitter, const VPRecipe& recipe);

}  // namespace vplan

#endif  // VPLAN_CODEGEN_FAMILIES_H_
