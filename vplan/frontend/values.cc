#include "vplan/frontend/values.h"

#include "llvm/Analysis/ConstantFolding.h"
#include "llvm/IR/GetElementPtrTypeIterator.h"
#include "llvm/IR/GlobalVariable.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Operator.h"
#include "llvm/IR/PatternMatch.h"
#include "vplan/frontend/screen.h"

namespace vplan {
namespace {

using llvm::Instruction;

// How far a live-in is traced back.
constexpr unsigned kMaxDerivationDepth = 6;
constexpr uint64_t kMaxContentsBytes = 4096;

Opcode OpcodeOf(const Instruction& instruction) {
  if (instruction.getOpcode() == Instruction::PtrToAddr) return Opcode::kPtrToInt;
  // The plan spells these as LLVM does, and screening lets no other through.
  return *ParseOpcode(instruction.getOpcodeName());  // NOLINT(bugprone-unchecked-optional-access)
}

bool IsAddressArithmetic(const llvm::Value* value) {
  const auto* operation = dyn_cast<llvm::Operator>(value);
  if (!operation || !llvm::all_of(operation->operand_values(), [](const llvm::Value* operand) {
        return IsSupportedType(operand->getType());
      })) {
    return false;
  }
  if (const auto* gep = dyn_cast<llvm::GEPOperator>(value)) {
    return !gep->getSourceElementType()->isScalableTy();
  }
  if (!isa<Instruction>(value)) return false;
  switch (operation->getOpcode()) {
    case Instruction::Add:
    case Instruction::Sub:
    case Instruction::Mul:
    case Instruction::Shl:
    case Instruction::SExt:
    case Instruction::ZExt:
    case Instruction::Trunc:
    case Instruction::PtrToInt:
      return true;
    case Instruction::Or:
      return cast<llvm::PossiblyDisjointInst>(value)->isDisjoint();
    default:
      return false;
  }
}

std::string ContentsOf(const llvm::Value* value, const llvm::DataLayout& layout) {
  const auto* global = dyn_cast<llvm::GlobalVariable>(value);
  if (!global || !global->isConstant() || !global->hasDefinitiveInitializer()) return "";
  const uint64_t size = layout.getTypeAllocSize(global->getValueType()).getKnownMinValue();
  if (size > kMaxContentsBytes) return "";
  std::string contents;
  for (uint64_t offset = 0; offset < size; ++offset) {
    const auto* byte = dyn_cast_or_null<llvm::ConstantInt>(llvm::ConstantFoldLoadFromConst(
        const_cast<llvm::Constant*>(global->getInitializer()),
        llvm::Type::getInt8Ty(value->getContext()), llvm::APInt(kIndexBits, offset), layout));
    if (!byte) return "";
    contents.push_back(static_cast<char>(byte->getZExtValue()));
  }
  return contents;
}

std::string NameOf(const llvm::Value* value) {
  const char* sigil = isa<llvm::GlobalValue>(value) ? "@" : "%";
  if (value->hasName()) return (sigil + value->getName()).str();
  if (const auto* argument = dyn_cast<llvm::Argument>(value)) {
    return "%arg" + std::to_string(argument->getArgNo());
  }
  return std::string(sigil) + "in";
}

}  // namespace

Flags FlagsOf(const Instruction& instruction) {
  Flags flags = 0;
  auto add = [&](Flag flag, bool present) { flags |= present ? flag : Flags{0}; };
  if (isa<llvm::OverflowingBinaryOperator, llvm::TruncInst>(instruction)) {
    add(kNuw, instruction.hasNoUnsignedWrap());
    add(kNsw, instruction.hasNoSignedWrap());
  }
  if (isa<llvm::PossiblyExactOperator>(instruction)) add(kExact, instruction.isExact());
  if (isa<llvm::PossiblyNonNegInst>(instruction)) add(kNonNeg, instruction.hasNonNeg());
  if (const auto* either = dyn_cast<llvm::PossiblyDisjointInst>(&instruction)) {
    add(kDisjoint, either->isDisjoint());
  }
  if (const auto* compare = dyn_cast<llvm::ICmpInst>(&instruction)) {
    add(kSameSign, compare->hasSameSign());
  }
  if (isa<llvm::FPMathOperator>(instruction)) {
    add(kNoNaNs, instruction.hasNoNaNs());
    add(kNoInfs, instruction.hasNoInfs());
    add(kNoSignedZeros, instruction.hasNoSignedZeros());
    add(kAllowReciprocal, instruction.hasAllowReciprocal());
    add(kContract, instruction.hasAllowContract());
    add(kApproxFunc, instruction.hasApproxFunc());
    add(kReassoc, instruction.hasAllowReassoc());
  }
  return flags;
}

VPValue* ValueMap::Get(const llvm::Value* value, unsigned depth) {
  if (VPValue* known = values_.lookup(value)) return known;
  VPValue* imported = depth < kMaxDerivationDepth && IsAddressArithmetic(value)
                          ? Derive(value, depth)
                          : LiveInFor(value);
  Set(value, imported);
  return imported;
}

VPValue* ValueMap::Derive(const llvm::Value* value, unsigned depth) {
  for (const llvm::Value* operand : cast<llvm::User>(value)->operand_values()) {
    Get(operand, depth + 1);
  }
  VPBuilder builder = VPBuilder::AtEnd(plan_.entry());
  const auto* instruction = dyn_cast<Instruction>(value);
  if (!instruction) return CopyGep(*cast<llvm::GEPOperator>(value), builder);

  builder.set_origin(OriginOf(*instruction));
  VPValue* copy = Copy(*instruction, builder);
  if (VPRecipe* recipe = copy->def(); recipe && recipe->origin().handle == value) {
    recipe->set_flags(recipe->flags() | kExisting);
    recipe->result()->set_name(value->getName().str());
  }
  return copy;
}

VPExternalDef* ValueMap::LiveInFor(const llvm::Value* value) {
  if (isa<llvm::ConstantInt, llvm::ConstantFP, llvm::ConstantPointerNull, llvm::PoisonValue>(
          value)) {
    return plan_.GetConstant(const_cast<llvm::Constant*>(cast<llvm::Constant>(value)));
  }
  // Each use of `undef` may differ, which a plan cannot say.
  if (isa<llvm::UndefValue>(value)) {
    return plan_.GetConstant(llvm::Constant::getNullValue(value->getType()));
  }
  // The backend hands over a pair of floats as its bits.
  llvm::Type* type = value->getType()->isVectorTy() ? plan_.index_type() : value->getType();
  return plan_.GetLiveIn({.type = type,
                          .name = NameOf(value),
                          .handle = value,
                          .contents = ContentsOf(value, layout_)});
}

VPValue* ValueMap::IterationOf(const llvm::BasicBlock* header, const char* name) {
  const llvm::Value* handle = header;
  return plan_.GetLiveIn({.type = plan_.index_type(), .name = name, .handle = handle});
}

VPValue* ValueMap::CopyGep(const llvm::GEPOperator& gep, VPBuilder& builder) {
  VPValue* address = Get(gep.getPointerOperand());
  auto step = [&](VPValue* index, int64_t scale) {
    if (IsZero(index) || scale == 0) return;
    address =
        builder.Value(Opcode::kGep, {address, index}, address->type(), {{Attr::kScale, scale}});
    if (gep.isInBounds()) address->def()->set_flags(kInBounds);
  };
  for (auto it = llvm::gep_type_begin(gep); it != llvm::gep_type_end(gep); ++it) {
    if (llvm::StructType* record = it.getStructTypeOrNull()) {
      const uint64_t field = cast<llvm::ConstantInt>(it.getOperand())->getZExtValue();
      step(builder.Index(layout_.getStructLayout(record)->getElementOffset(field)), 1);
    } else {
      step(builder.Resize(Get(it.getOperand()), plan_.index_type(), /*is_signed=*/true),
           it.getSequentialElementStride(layout_));
    }
  }
  return address;
}

VPValue* ValueMap::CopyLogical(const Instruction& instruction, VPBuilder& builder) {
  namespace pm = llvm::PatternMatch;
  if (!instruction.getType()->isIntegerTy(1)) return nullptr;
  const VPType mask = VPType::Scalar(instruction.getType());
  const llvm::Value* a = nullptr;
  const llvm::Value* b = nullptr;
  if (pm::match(&instruction, pm::m_Not(pm::m_Value(a)))) {
    return builder.Value(Opcode::kNot, Get(a), mask);
  }
  if (pm::match(&instruction, pm::m_Select(pm::m_Value(a), pm::m_Value(b), pm::m_Zero()))) {
    return builder.Value(Opcode::kLogicalAnd, {Get(a), Get(b)}, mask);
  }
  if (pm::match(&instruction, pm::m_Select(pm::m_Value(a), pm::m_One(), pm::m_Value(b)))) {
    return builder.Value(Opcode::kLogicalOr, {Get(a), Get(b)}, mask);
  }
  return nullptr;
}

VPValue* ValueMap::Copy(const Instruction& instruction, VPBuilder& builder) {
  if (const auto* gep = dyn_cast<llvm::GEPOperator>(&instruction)) return CopyGep(*gep, builder);
  if (VPValue* logical = CopyLogical(instruction, builder)) return logical;

  llvm::SmallVector<VPValue*, 3> operands;
  for (const llvm::Value* operand : instruction.operand_values()) operands.push_back(Get(operand));
  if (instruction.isCast() && operands[0]->scalar_type() == instruction.getType()) {
    return operands[0];
  }
  VPRecipe* recipe =
      builder.Create(OpcodeOf(instruction), operands, VPType::Scalar(instruction.getType()));
  recipe->set_flags(FlagsOf(instruction));
  recipe->set_metadata({.fpmath = instruction.getMetadata(llvm::LLVMContext::MD_fpmath)});
  if (const auto* compare = dyn_cast<llvm::CmpInst>(&instruction)) {
    recipe->Set(Attr::kPredicate, compare->getPredicate());
  }
  return recipe->result();
}

}  // namespace vplan
