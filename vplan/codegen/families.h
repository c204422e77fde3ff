// The recipes that neither branch nor merge, by family. recipes.cc says which opcode goes where.

#ifndef VPLAN_CODEGEN_FAMILIES_H_
#define VPLAN_CODEGEN_FAMILIES_H_

#include "vplan/codegen/emitter.h"
#include "vplan/target/forms.h"

namespace vplan {

// Emits the whole recipe and sets its results. Given `only_lane`, it leaves out the other lanes of
// a recipe in lanes form.
void EmitRecipe(Emitter& emitter, const VPRecipe& recipe, std::optional<unsigned> only_lane = {});

// Its lanes if it is in that form, else 1.
unsigned RunsOf(const VPRecipe& recipe);

// operations.cc. These emit a scalar, a vector, or one lane, and leave a scalar mask to the caller.
llvm::Value* EmitElementwise(Emitter& emitter, const VPRecipe& recipe, unsigned lane);
llvm::Value* EmitInduction(Emitter& emitter, const VPRecipe& recipe, unsigned lane);

// memory.cc. Likewise; a store yields itself. Given `runs`, it is diverted where that is false.
llvm::Value* EmitAccess(Emitter& emitter, const VPMemoryRecipe& recipe, unsigned lane,
                        llvm::Value* runs = nullptr);
llvm::Align AlignOf(const VPMemoryRecipe& recipe);
// The mask may be null.
llvm::Value* Load(llvm::IRBuilderBase& builder, llvm::Type* type, llvm::Value* address,
                  llvm::Align align, llvm::Value* mask);
llvm::Value* Store(llvm::IRBuilderBase& builder, llvm::Value* value, llvm::Value* address,
                   llvm::Align align, llvm::Value* mask);

// forms.cc. Emits a recipe in one of its target's forms, and gives its results.
Values EmitForm(Emitter& emitter, const MachineForm& form, const VPRecipe& recipe);

// compress.cc. A store yields null.
llvm::Value* EmitPackedAccess(Emitter& emitter, const VPMemoryRecipe& recipe, Emission emission);

// groups.cc. A store yields nothing.
Values EmitGroup(Emitter& emitter, const VPMemoryRecipe& recipe, Emission emission);

// load_ahead.cc. Without a form it reads byte by byte.
llvm::Value* EmitLoadAhead(Emitter& emitter, const VPMemoryRecipe& recipe, const MachineForm* form);

// moves.cc
llvm::Value* EmitMove(Emitter& emitter, const VPRecipe& recipe);
Values EmitPack(Emitter& emitter, const VPRecipe& recipe);

// permute.cc
llvm::Value* LookUp(Emitter& emitter, const MachineForm& form, llvm::Value* table,
                    llvm::Value* indices);
// As a `permute` recipe of these values would be emitted.
llvm::Value* Permute(Emitter& emitter, llvm::Value* table, llvm::Value* indices);

// masks.cc
llvm::Value* EmitActiveLaneMask(Emitter& emitter, const VPRecipe& recipe, Emission emission);
// A fixed mask of up to 64 lanes as an i64, which the recipes of one block share. LLVM would turn
// shifts of it back into moves of single lanes, so it is opaque.
llvm::Value* MaskBits(Emitter& emitter, const VPValue* mask, const VPRecipe& user);
llvm::Value* EmitMaskQuery(Emitter& emitter, const VPRecipe& recipe);

// reductions.cc
llvm::Value* EmitReduce(Emitter& emitter, const VPRecipe& recipe);
// Adds every lane of `terms`, which has the element type of `sums`, to some lane of it.
llvm::Value* Accumulate(llvm::IRBuilderBase& builder, llvm::Value* sums, llvm::Value* terms);
llvm::Value* EmitPartialSum(Emitter& emitter, const VPRecipe& recipe);
llvm::Value* EmitMulAddPairs(Emitter& emitter, const VPRecipe& recipe);

}  // namespace vplan

#endif  // VPLAN_CODEGEN_FAMILIES_H_
