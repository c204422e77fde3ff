#include "vplan/analysis/diversion.h"
#include "vplan/codegen/families.h"

namespace vplan {
namespace {

using llvm::Value;

// The results, in one lane if the recipe is in lanes form.
Values Dispatch(Emitter& emitter, const VPRecipe& recipe, unsigned lane) {
  const auto* access = dyn_cast<VPMemoryRecipe>(&recipe);
  const MachineForm* form =
      recipe.form() == Form::kVector ? SelectForm(emitter.isa(), recipe) : nullptr;
  if (form && form->emission != Emission::kGeneric) return EmitForm(emitter, *form, recipe);
  switch (recipe.opcode()) {
      // clang-format off
    case Opcode::kAdd: case Opcode::kSub: case Opcode::kMul: case Opcode::kUDiv:
    case Opcode::kSDiv: case Opcode::kURem: case Opcode::kSRem: case Opcode::kShl:
    case Opcode::kLShr: case Opcode::kAShr: case Opcode::kAnd: case Opcode::kOr:
    case Opcode::kXor: case Opcode::kFAdd: case Opcode::kFSub: case Opcode::kFMul:
    case Opcode::kFDiv: case Opcode::kFRem: case Opcode::kFNeg: case Opcode::kICmp:
    case Opcode::kFCmp: case Opcode::kSelect: case Opcode::kFreeze: case Opcode::kTrunc:
    case Opcode::kZExt: case Opcode::kSExt: case Opcode::kFPTrunc: case Opcode::kFPExt:
    case Opcode::kFPToUI: case Opcode::kFPToSI: case Opcode::kUIToFP: case Opcode::kSIToFP:
    case Opcode::kPtrToInt: case Opcode::kIntToPtr: case Opcode::kBitCast: case Opcode::kGep:
    case Opcode::kIntrinsic: case Opcode::kCall: case Opcode::kNot: case Opcode::kLogicalAnd:
    case Opcode::kLogicalOr: case Opcode::kBlend:
      return {EmitElementwise(emitter, recipe, lane)};
    case Opcode::kCounted: case Opcode::kGuard:
      return {emitter.Get(recipe.operand(0))};
    case Opcode::kInduction: case Opcode::kWidenInduction: case Opcode::kScalarSteps:
    case Opcode::kWidenCanonicalIV: case Opcode::kStepVector: case Opcode::kVScale:
      return {EmitInduction(emitter, recipe, lane)};
    case Opcode::kActiveLaneMask:
      return {EmitActiveLaneMask(emitter, recipe, Emission::kGeneric)};
    case Opcode::kLoad: case Opcode::kStore: case Opcode::kGather: case Opcode::kScatter:
    case Opcode::kCompressStore: case Opcode::kExpandLoad:
      return {EmitAccess(emitter, *access, lane)};
    case Opcode::kLoadGroup: case Opcode::kStoreGroup:
      return EmitGroup(emitter, *access, Emission::kGeneric);
    case Opcode::kLoadAhead:
      return {EmitLoadAhead(emitter, *access, nullptr)};
    case Opcode::kBroadcast: case Opcode::kBuild: case Opcode::kExtract:
    case Opcode::kExtractLast: case Opcode::kInsert: case Opcode::kReverse: case Opcode::kSplice:
    case Opcode::kShuffle: case Opcode::kConcat: case Opcode::kSlice: case Opcode::kReinterpret:
    case Opcode::kSlide:
      return {EmitMove(emitter, recipe)};
    case Opcode::kPack:
      return EmitPack(emitter, recipe);
    case Opcode::kPermute:
      return {Permute(emitter, emitter.Get(recipe.operand(0)), emitter.Get(recipe.operand(1)))};
    case Opcode::kReduce: case Opcode::kReduceOrdered:
      return {EmitReduce(emitter, recipe)};
    case Opcode::kAny: case Opcode::kCountActive: case Opcode::kFirstActiveLane:
    case Opcode::kLastActiveLane:
      return {EmitMaskQuery(emitter, recipe)};
    case Opcode::kDot: case Opcode::kSumAbsDiff:
      return {EmitPartialSum(emitter, recipe)};
    case Opcode::kMulAddPairs:
      return {EmitMulAddPairs(emitter, recipe)};
    case Opcode::kPhi: case Opcode::kLoopPhi: case Opcode::kPredPhi: case Opcode::kResume:
    case Opcode::kIterate: case Opcode::kExitIf: case Opcode::kBranch: case Opcode::kSwitch:
    case Opcode::kBranchOnMask: case Opcode::kLoopUntil: case Opcode::kBranchOnCount:
    case Opcode::kLeave: case Opcode::kUnpack:
      break;
      // clang-format on
  }
  llvm_unreachable("control flow is emitted with the blocks, and `unpack` with its users");
}

// A vector mask is the business of the recipe's family.
Values DispatchMasked(Emitter& emitter, const VPRecipe& recipe, unsigned lane) {
  if (!recipe.mask() || recipe.mask()->type().IsVector()) return Dispatch(emitter, recipe, lane);
  if (IsDiverted(recipe)) {
    return {
        EmitAccess(emitter, cast<VPMemoryRecipe>(recipe), lane, emitter.Get(recipe.mask(), lane))};
  }
  llvm::IRBuilderBase& builder = emitter.builder();
  llvm::BasicBlock* skipped = builder.GetInsertBlock();
  llvm::BasicBlock* work = emitter.NewBlock("masked.if");
  llvm::BasicBlock* rest = emitter.NewBlock("masked.continue");
  builder.CreateCondBr(emitter.Get(recipe.mask(), lane), work, rest);
  emitter.Enter(work);
  Values results = Dispatch(emitter, recipe, lane);
  results.resize(recipe.num_results());
  llvm::BasicBlock* ran = builder.CreateBr(rest)->getParent();
  emitter.Enter(rest);
  for (Value*& result : results) {
    llvm::PHINode* phi = builder.CreatePHI(result->getType(), 2);
    phi->addIncoming(result, ran);
    phi->addIncoming(llvm::PoisonValue::get(result->getType()), skipped);
    result = phi;
  }
  return results;
}

}  // namespace

unsigned RunsOf(const VPRecipe& recipe) {
  if (recipe.num_results() > 0) {
    const VPType& type = recipe.result()->type();
    return type.IsLanes() ? type.lanes.getFixedValue() : 1;
  }
  for (const VPValue* operand : recipe.operands()) {
    if (operand->type().IsLanes()) return operand->type().lanes.getFixedValue();
  }
  return 1;
}

void EmitRecipe(Emitter& emitter, const VPRecipe& recipe, std::optional<unsigned> only_lane) {
  if (recipe.Is(Opcode::kUnpack)) return emitter.Unpack(recipe);
  const unsigned end = only_lane ? *only_lane + 1 : RunsOf(recipe);
  for (unsigned lane = only_lane.value_or(0); lane < end; ++lane) {
    const Values values = DispatchMasked(emitter, recipe, lane);
    for (const auto [result, value] : llvm::zip(recipe.results(), values)) {
      emitter.Set(result, value, lane);
    }
  }
}

}  // namespace vplan
