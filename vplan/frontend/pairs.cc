#include "vplan/frontend/pairs.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Instructions.h"
#include "vplan/frontend/screen.h"

namespace vplan {
namespace {

constexpr unsigned kHalfBits = 32;

Parts Split(VPValue* whole, VPBuilder& builder) {
  VPlan& plan = builder.plan();
  whole = builder.Cast(Opcode::kBitCast, whole, plan.IntType(2 * kHalfBits));
  Parts halves = {whole, builder.Binary(Opcode::kLShr, whole, builder.Int(whole, kHalfBits))};
  for (VPValue*& half : halves) {
    half = builder.Cast(Opcode::kBitCast, builder.Resize(half, plan.IntType(kHalfBits), false),
                        llvm::Type::getFloatTy(plan.context()));
  }
  return halves;
}

VPValue* Join(Parts halves, llvm::Type* type, VPBuilder& builder) {
  VPlan& plan = builder.plan();
  for (VPValue*& half : halves) {
    half = builder.Resize(builder.Cast(Opcode::kBitCast, half, plan.IntType(kHalfBits)),
                          plan.IntType(2 * kHalfBits), false);
  }
  VPValue* high = builder.Binary(Opcode::kShl, halves[1], builder.Int(halves[1], kHalfBits));
  return builder.Cast(Opcode::kBitCast, builder.Binary(Opcode::kOr, halves[0], high), type);
}

std::optional<unsigned> HalfOf(const llvm::Instruction& move) {
  const auto* half = dyn_cast<llvm::ConstantInt>(move.getOperand(move.getNumOperands() - 1));
  return half && half->getValue().ult(2) ? std::optional<unsigned>(half->getZExtValue())
                                         : std::nullopt;
}

}  // namespace

bool IsPair(const llvm::Type* type) {
  const auto* vector = dyn_cast<llvm::FixedVectorType>(type);
  return vector && vector->getNumElements() == 2 && vector->getElementType()->isFloatTy();
}

bool MovesPairs(const llvm::Instruction& instruction) {
  bool has_pair = false;
  auto fits = [&](const llvm::Value* value) {
    const bool is_pair = IsPair(value->getType());
    has_pair |= is_pair;
    return is_pair ? !isa<llvm::ConstantExpr>(value)
                   : value->getType()->isVoidTy() || IsSupportedType(value->getType());
  };
  if (!fits(&instruction) || !llvm::all_of(instruction.operand_values(), fits) || !has_pair)
    return false;
  if (isa<llvm::ExtractElementInst, llvm::InsertElementInst>(instruction))
    return HalfOf(instruction).has_value();
  return isa<llvm::LoadInst, llvm::StoreInst, llvm::PHINode, llvm::SelectInst, llvm::FreezeInst,
             llvm::BitCastInst, llvm::ShuffleVectorInst>(instruction);
}

Parts PairImporter::Get(const llvm::Value* value) {
  if (!IsPair(value->getType())) return {values_.Get(value)};
  Parts& halves = pairs_[value];
  if (!halves.empty()) return halves;
  if (const auto* constant = dyn_cast<llvm::Constant>(value)) {
    return halves = {values_.Get(constant->getAggregateElement(0U)),
                     values_.Get(constant->getAggregateElement(1U))};
  }
  VPBuilder entry = VPBuilder::AtEnd(values_.plan().entry());
  return halves = Split(values_.LiveInFor(value), entry);
}

void PairImporter::Set(const llvm::Value* value, Parts parts) {
  if (IsPair(value->getType())) {
    pairs_[value] = std::move(parts);
  } else {
    values_.Set(value, parts.front());
  }
}

void PairImporter::Import(const llvm::Instruction& instruction, VPBuilder& builder) {
  Parts parts = Get(instruction.getOperand(0));
  if (isa<llvm::ExtractElementInst>(instruction)) {
    parts = {parts[*HalfOf(instruction)]};
  } else if (isa<llvm::InsertElementInst>(instruction)) {
    parts[*HalfOf(instruction)] = values_.Get(instruction.getOperand(1));
  } else if (const auto* shuffle = dyn_cast<llvm::ShuffleVectorInst>(&instruction)) {
    parts.append(Get(shuffle->getOperand(1)));
    VPValue* poison = builder.plan().GetPoison(parts.front()->scalar_type());
    parts = llvm::map_to_vector<2>(shuffle->getShuffleMask(),
                                   [&](int half) { return half < 0 ? poison : parts[half]; });
  } else if (isa<llvm::SelectInst>(instruction)) {
    VPValue* condition = parts.front();
    parts = Get(instruction.getOperand(1));
    const Parts others = Get(instruction.getOperand(2));
    for (auto [half, other] : llvm::zip(parts, others))
      half = builder.Select(condition, half, other);
  } else if (isa<llvm::FreezeInst>(instruction)) {
    for (VPValue*& half : parts) half = builder.Freeze(half);
  } else if (parts.size() == 1) {
    parts = Split(parts.front(), builder);
  } else if (!IsPair(instruction.getType())) {
    parts = {Join(parts, instruction.getType(), builder)};
  }
  Set(&instruction, std::move(parts));
}

}  // namespace vplan
