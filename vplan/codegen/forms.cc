// The emitter of each row in the targets' tables of forms.

#include "vplan/codegen/families.h"
#include "vplan/codegen/x86/x86.h"

namespace vplan {

Values EmitForm(Emitter& emitter, const MachineForm& form, const VPRecipe& recipe) {
  llvm::IRBuilderBase& builder = emitter.builder();
  const auto* access = dyn_cast<VPMemoryRecipe>(&recipe);
  switch (form.emission) {
    case Emission::kGeneric:
      break;
    case Emission::kIntrinsic:
      return {builder.CreateIntrinsic(Emitter::TypeOf(recipe.result()), form.intrinsic,
                                      emitter.Get(recipe.inputs()))};
    case Emission::kLookUp:
      return {
          LookUp(emitter, form, emitter.Get(recipe.operand(0)), emitter.Get(recipe.operand(1)))};
    case Emission::kCompressNatively:
    case Emission::kCompressByTable:
    case Emission::kCompressByLanes:
      return {EmitPackedAccess(emitter, *access, form.emission)};
    case Emission::kLoadAhead:
      return {EmitLoadAhead(emitter, *access, &form)};
    case Emission::kShiftFields:
    case Emission::kStructures:
    case Emission::kTransposeTiles:
      return EmitGroup(emitter, *access, form.emission);
    case Emission::kMaskFromBits:
    case Emission::kWhileLess:
      return {EmitActiveLaneMask(emitter, recipe, form.emission)};
    case Emission::kPopulationCount:
      return {builder.CreateUnaryIntrinsic(llvm::Intrinsic::ctpop,
                                           MaskBits(emitter, recipe.operand(0), recipe))};
    case Emission::kSumBytes:
      return {x86::SumBytes(emitter, recipe)};
    case Emission::kDotBytes:
      return {x86::DotBytes(emitter, recipe, form.register_bits)};
    case Emission::kMultiplyAddBytes:
      return {x86::MultiplyAddBytes(emitter, recipe)};
    case Emission::kMultiplyAddWords:
      return {x86::MultiplyAddWords(emitter, recipe)};
    case Emission::kMultiplyAddPairs:
      return {x86::MultiplyAddPairs(emitter, recipe)};
  }
  llvm_unreachable("generic IR is emitted by its family");
}

}  // namespace vplan
