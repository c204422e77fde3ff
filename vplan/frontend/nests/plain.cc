#include "vplan/frontend/nests/plain.h"

#include "llvm/ADT/StringSwitch.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/IntrinsicInst.h"
#include "vplan/frontend/frontend.h"
#include "vplan/frontend/nests/import_nest.h"

namespace vplan::nest {
namespace {

using llvm::BasicBlock;
using llvm::dyn_cast;
using llvm::Instruction;
using llvm::isa;
using llvm::Loop;
using llvm::Value;

constexpr size_t kMaxTreeInstructions = 600;
constexpr size_t kMaxDepth = 7;

bool IsPlain(const Instruction& instruction) {
  if (isa<llvm::BranchInst>(instruction) || IsHint(instruction)) return true;
  if (const auto* bulk = dyn_cast<llvm::MemIntrinsic>(&instruction))
    return !bulk->isVolatile() && isa<llvm::MemSetInst, llvm::MemCpyInst>(bulk);
  if (isa<llvm::LoadInst, llvm::StoreInst>(instruction)) {
    const llvm::Type* type = llvm::getLoadStoreType(&instruction);
    return !instruction.isAtomic() && !instruction.isVolatile() && IsPlainType(type) &&
           !type->isIntegerTy(1) && !instruction.hasMetadata(llvm::LLVMContext::MD_nontemporal);
  }
  if (!IsPlainType(instruction.getType())) return false;
  if (isa<llvm::PHINode>(instruction) || ErrnoCodeOf(instruction) != ErrnoCode::kNone) return true;
  if (!llvm::isSafeToSpeculativelyExecute(&instruction) || instruction.mayReadOrWriteMemory() ||
      !llvm::all_of(instruction.operand_values(),
                    [](const Value* operand) { return IsPlainType(operand->getType()); }))
    return false;
  if (const auto* call = dyn_cast<llvm::IntrinsicInst>(&instruction)) {
    const llvm::Intrinsic::ID id = call->getIntrinsicID();
    return llvm::isTriviallyVectorizable(id) && !call->hasOperandBundles() &&
           llvm::all_of(call->args(), [&](const llvm::Use& argument) {
             return isa<llvm::Constant>(argument) ||
                    !llvm::isVectorIntrinsicWithScalarOpAtArg(id, argument.getOperandNo(), nullptr);
           });
  }
  // What keeps a division from trapping may be a fact that holds only where it stands.
  if (instruction.isIntDivRem()) return isa<llvm::ConstantInt>(instruction.getOperand(1));
  return isa<llvm::BinaryOperator, llvm::UnaryOperator, llvm::CastInst, llvm::CmpInst,
             llvm::SelectInst, llvm::FreezeInst, llvm::GetElementPtrInst>(instruction);
}

}  // namespace

bool IsPlainType(const llvm::Type* type) {
  if (type->isPointerTy()) return type->getPointerAddressSpace() == 0;
  return type->isFloatTy() || type->isDoubleTy() ||
         llvm::any_of(std::array{1, 8, 16, 32, 64},
                      [&](int bits) { return type->isIntegerTy(bits); });
}

bool IsHint(const Instruction& instruction) {
  return isa<llvm::AssumeInst, llvm::NoAliasScopeDeclInst>(instruction);
}

ErrnoCode ErrnoCodeOf(const Instruction& instruction) {
  const auto* call = dyn_cast<llvm::CallInst>(&instruction);
  const llvm::Function* callee = call ? call->getCalledFunction() : nullptr;
  // LLVM gives these effects only to a function that it knows as the library's.
  if (!callee || !callee->isDeclaration() || call->isNoBuiltin() || call->isStrictFP() ||
      call->hasOperandBundles() || call->arg_size() != 1 || !call->getType()->isFloatingPointTy() ||
      call->getArgOperand(0)->getType() != call->getType() ||
      !call->getMemoryEffects().getWithoutLoc(llvm::IRMemLocation::ErrnoMem).doesNotAccessMemory())
    return ErrnoCode::kNone;
  llvm::StringRef name = callee->getName();
  if (call->getType()->isFloatTy() && !name.consume_back("f")) return ErrnoCode::kNone;
  return llvm::StringSwitch<ErrnoCode>(name)
      .Cases({"sqrt", "acos", "asin", "cos"}, ErrnoCode::kDomain)
      .Cases({"exp", "exp2", "expm1", "tanh", "sinh", "cosh", "erf", "erfc", "atan"},
             ErrnoCode::kRange)
      .Default(ErrnoCode::kNone);
}

bool IsPlainNest(const Loop& root) {
  if (root.getHeader()->getDataLayout().getIndexSizeInBits(0) != 64) return false;
  size_t size = 0;
  for (const BasicBlock* block : root.blocks()) {
    size += block->size();
    if (size > kMaxTreeInstructions ||
        !llvm::all_of(*block, [](const Instruction& instruction) { return IsPlain(instruction); }))
      return false;
  }
  return llvm::all_of(root.getLoopsInPreorder(), [&](const Loop* loop) {
    const LoopPragmas pragmas = ReadPragmas(*loop);
    return loop->isLoopSimplifyForm() && loop->getExitingBlock() == loop->getLoopLatch() &&
           loop->getExitBlock() && loop->getLoopDepth() - root.getLoopDepth() < kMaxDepth &&
           !pragmas.disabled && !pragmas.vectorized && !pragmas.hints.reorder &&
           pragmas.hints.width == 0 && pragmas.hints.interleave <= 1;
  });
}

Opcode OpcodeOf(const Instruction& instruction) {
  if (isa<llvm::IntrinsicInst>(instruction)) return Opcode::kIntrinsic;
  if (isa<llvm::GetElementPtrInst>(instruction)) return Opcode::kGep;
  // A plan spells all others as LLVM does, but for one more cast of a pointer.
  return ParseOpcode(instruction.getOpcodeName()).value_or(Opcode::kPtrToInt);
}

}  // namespace vplan::nest
