#include "vplan/target/llvm_costs.h"

#include <limits>

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "vplan/ir/combiner.h"
#include "vplan/ir/overlays.h"

namespace vplan {
namespace {

using llvm::Instruction;
using llvm::InstructionCost;
using TTI = llvm::TargetTransformInfo;

constexpr auto kKind = TTI::TCK_RecipThroughput;

// The two sets of opcodes share their spellings.
unsigned LlvmOpcode(Opcode opcode) {
  for (unsigned i = Instruction::TermOpsEnd; i < Instruction::OtherOpsEnd; ++i) {
    if (InfoOf(opcode).spelling == Instruction::getOpcodeName(i)) return i;
  }
  return Instruction::And;
}

llvm::Type* TypeOf(const VPValue* value) { return LlvmTypeOf(value->type()); }
llvm::VectorType* VectorTypeOf(const VPValue* value) {
  return cast<llvm::VectorType>(TypeOf(value));
}

TTI::OperandValueInfo Describe(const VPValue* value) {
  if (const llvm::APInt* constant = AsInteger(value)) {
    return {TTI::OK_UniformConstantValue, constant->isPowerOf2() ? TTI::OP_PowerOf2 : TTI::OP_None};
  }
  return {DefinedBy(value, Opcode::kBroadcast) ? TTI::OK_UniformValue : TTI::OK_AnyValue,
          TTI::OP_None};
}

InstructionCost ElementwiseCost(const VPRecipe& recipe, const TTI& tti) {
  llvm::Type* type = TypeOf(recipe.result());
  const VPValue* first = recipe.operand(0);
  const unsigned opcode = LlvmOpcode(recipe.opcode());
  if (recipe.Has(kCast)) {
    const auto hint =
        DefinedBy(first, Opcode::kLoad) ? TTI::CastContextHint::Normal : TTI::CastContextHint::None;
    return tti.getCastInstrCost(opcode, type, TypeOf(first), hint, kKind);
  }
  switch (recipe.opcode()) {
    case Opcode::kICmp:
    case Opcode::kFCmp:
      return tti.getCmpSelInstrCost(opcode, TypeOf(first), type,
                                    recipe.Get<llvm::CmpInst::Predicate>(Attr::kPredicate), kKind,
                                    Describe(first), Describe(recipe.operand(1)));
    case Opcode::kSelect:
      return tti.getCmpSelInstrCost(opcode, type, TypeOf(first), llvm::CmpInst::BAD_ICMP_PREDICATE,
                                    kKind);
    case Opcode::kIntrinsic:
      return tti.getIntrinsicInstrCost(
          llvm::IntrinsicCostAttributes(recipe.Get(Attr::kIntrinsic), type,
                                        llvm::map_to_vector<3>(recipe.inputs(), TypeOf)),
          kKind);
    default:
      return tti.getArithmeticInstrCost(opcode, type, kKind, Describe(first),
                                        Describe(recipe.inputs().back()));
  }
}

InstructionCost MemoryCost(const VPMemoryRecipe& recipe, const TTI& tti) {
  llvm::Type* type = TypeOf(recipe.data());
  const llvm::Align align(llvm::PowerOf2Ceil(recipe.element_bytes()));
  const bool masked = recipe.mask() != nullptr;
  auto intrinsic = [&](llvm::Intrinsic::ID load, llvm::Intrinsic::ID store) {
    return tti.getMemIntrinsicInstrCost(
        llvm::MemIntrinsicCostAttributes(recipe.MayRead() ? load : store, type, nullptr, masked,
                                         align),
        kKind);
  };
  const unsigned opcode = recipe.MayRead() ? Instruction::Load : Instruction::Store;
  switch (recipe.opcode()) {
    case Opcode::kGather:
    case Opcode::kScatter:
      return intrinsic(llvm::Intrinsic::masked_gather, llvm::Intrinsic::masked_scatter);
    case Opcode::kCompressStore:
    case Opcode::kExpandLoad:
      return intrinsic(llvm::Intrinsic::masked_expandload, llvm::Intrinsic::masked_compressstore);
    case Opcode::kLoadGroup:
    case Opcode::kStoreGroup: {
      const unsigned factor = recipe.fields();
      const llvm::SmallVector<unsigned> fields(recipe.list().begin(), recipe.list().end());
      llvm::Type* wide = llvm::VectorType::get(
          recipe.data()->scalar_type(), recipe.data()->type().lanes.multiplyCoefficientBy(factor));
      const bool skips_gaps = fields.size() < factor && (recipe.MayWrite() || type->isScalableTy());
      return tti.getInterleavedMemoryOpCost(opcode, wide, factor, fields, align, 0, kKind, masked,
                                            skips_gaps);
    }
    default:
      if (masked && type->isVectorTy())
        return intrinsic(llvm::Intrinsic::masked_load, llvm::Intrinsic::masked_store);
      return tti.getMemoryOpCost(opcode, type, align, 0, kKind);
  }
}

InstructionCost CostOf(const VPRecipe& recipe, const TTI& tti) {
  if (const auto* memory = dyn_cast<VPMemoryRecipe>(&recipe)) return MemoryCost(*memory, tti);
  if (recipe.Has(kElementwise)) return ElementwiseCost(recipe, tti);
  auto shuffle = [&](TTI::ShuffleKind kind, llvm::ArrayRef<int> lanes = {}, int index = 0) {
    return tti.getShuffleCost(kind, VectorTypeOf(recipe.result()), VectorTypeOf(recipe.operand(0)),
                              lanes, kKind, index);
  };
  switch (recipe.opcode()) {
    case Opcode::kReverse:
      return shuffle(TTI::SK_Reverse);
    case Opcode::kSplice:
      return shuffle(TTI::SK_Splice, {}, -recipe.Get(Attr::kCarried));
    case Opcode::kShuffle:
      return shuffle(recipe.num_operands() == 1 ? TTI::SK_PermuteSingleSrc : TTI::SK_PermuteTwoSrc,
                     recipe.list());
    case Opcode::kReduceOrdered:
      return tti.getArithmeticReductionCost(Instruction::FAdd, VectorTypeOf(recipe.operand(1)),
                                            llvm::FastMathFlags(), kKind);
    case Opcode::kReduce: {
      const CombinerInfo& combiner = InfoOf(recipe.Get<Combiner>(Attr::kCombiner));
      llvm::VectorType* type = VectorTypeOf(recipe.operand(0));
      const auto flags = llvm::FastMathFlags::getFast();
      if (combiner.intrinsic)
        return tti.getMinMaxReductionCost(combiner.intrinsic, type, flags, kKind);
      return tti.getArithmeticReductionCost(
          LlvmOpcode(combiner.opcode), type,
          type->isFPOrFPVectorTy() ? std::optional(flags) : std::nullopt, kKind);
    }
    default:
      return 1;
  }
}

}  // namespace

llvm::Type* LlvmTypeOf(const VPType& type) {
  return type.IsVector() ? llvm::VectorType::get(type.scalar, type.lanes) : type.scalar;
}

double LlvmCostOf(const VPRecipe& recipe, const TTI& tti) {
  const InstructionCost cost = CostOf(recipe, tti);
  return cost.isValid() ? static_cast<double>(cost.getValue())
                        : std::numeric_limits<double>::infinity();
}

}  // namespace vplan
