#include "vplan/frontend/screen.h"

#include "llvm/Analysis/BranchProbabilityInfo.h"
#include "llvm/Analysis/CFG.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/LoopIterator.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Analysis/VectorUtils.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Support/FormatVariadic.h"
#include "vplan/frontend/accesses.h"
#include "vplan/frontend/detours.h"
#include "vplan/frontend/frontend.h"
#include "vplan/frontend/math_calls.h"
#include "vplan/frontend/pairs.h"
#include "vplan/frontend/platform.h"

namespace vplan {
namespace {

constexpr unsigned kMaxIntegerBits = 128;

// Each exit edge adds an operand to the phi of every live-out.
constexpr unsigned kMaxExitEdges = 256;

Refusal Blame(const llvm::Instruction& instruction, Opcode opcode, std::string text,
              Cure cure = Cure::kNone) {
  std::string name = instruction.getName().str();
  if (const auto* call = dyn_cast<llvm::CallBase>(&instruction)) {
    name = call->getCalledFunction() ? llvm::demangle(call->getCalledFunction()->getName()) : "";
  }
  return {std::move(text), {{opcode, OriginOf(instruction), 0, std::move(name)}}, cure};
}

std::string Position(const llvm::Instruction& instruction) {
  const Origin origin = OriginOf(instruction);
  return origin.line == 0 ? "" : llvm::formatv(" ({0}:{1})", origin.line, origin.column).str();
}

std::optional<Refusal> ScreenType(const llvm::Type* type, const llvm::Instruction& instruction) {
  if (IsSupportedType(type)) return std::nullopt;
  if (type->isVectorTy()) return Refusal{"it already works on vectors" + Position(instruction)};
  if (type->isAggregateType()) {
    return Refusal{"it works on a whole structure or array" + Position(instruction)};
  }
  return Refusal{llvm::formatv("it works on values of type '{0}'{1}, which no vector holds", *type,
                               Position(instruction))};
}

std::optional<Refusal> ScreenAccess(const llvm::Instruction& access) {
  const Opcode opcode = isa<llvm::LoadInst>(access) ? Opcode::kLoad : Opcode::kStore;
  if (access.isVolatile()) return Blame(access, opcode, "{0} is volatile");
  if (access.isAtomic()) return Blame(access, opcode, "{0} is atomic");
  if (llvm::getLoadStorePointerOperand(&access)->isSwiftError()) {
    return Blame(access, opcode, "{0} is an access to an error register");
  }
  const llvm::Type* type = llvm::getLoadStoreType(&access);
  if (type->isIntegerTy() && (BitsOf(type) < 8 || !llvm::isPowerOf2_32(BitsOf(type)))) {
    return Blame(access, opcode,
                 "{0} is " + std::to_string(BitsOf(type)) + " bits wide, which no vector lane is");
  }
  return std::nullopt;
}

bool IsMathFunction(const llvm::CallBase& call, const llvm::TargetLibraryInfo& library) {
  llvm::LibFunc function;
  return library.getLibFunc(call, function) && call.arg_size() > 0 &&
         call.getArgOperand(0)->getType()->isFloatingPointTy() &&
         llvm::none_of(call.args(), [](const llvm::Use& argument) {
           return argument->getType()->isPointerTy();
         });
}

std::optional<Refusal> ScreenCall(const llvm::CallBase& call, const llvm::Loop& loop,
                                  const llvm::TargetLibraryInfo& library) {
  auto blame = [&](std::string text, Cure cure = Cure::kNone) {
    return Blame(call, Opcode::kCall, std::move(text), cure);
  };
  if (call.isInlineAsm()) return Refusal{"it holds inline assembly" + Position(call)};
  if (!call.getCalledFunction()) return blame("{0} goes through a pointer");
  if (!isa<llvm::CallInst>(call) || call.mayThrow()) return blame("{0} may throw an exception");
  if (call.isConvergent()) return blame("{0} is convergent");
  if (call.isStrictFP()) return blame("{0} depends on the floating-point environment");

  const llvm::Intrinsic::ID id =
      llvm::getVectorIntrinsicIDForCall(cast<llvm::CallInst>(&call), &library);
  if (id != llvm::Intrinsic::not_intrinsic) {
    for (const llvm::Use& argument : call.args()) {
      if (llvm::isVectorIntrinsicWithScalarOpAtArg(id, argument.getOperandNo(), nullptr) &&
          !loop.isLoopInvariant(argument)) {
        return blame("{0} needs the same last argument in all iterations");
      }
    }
    return std::nullopt;
  }
  if (call.mayWriteToMemory()) {
    return IsMathFunction(call, library) ? blame("{0} may set errno", Cure::kNoMathErrno)
                                         : blame("{0} may write to memory");
  }
  if (call.mayReadFromMemory()) return blame("{0} may read memory");
  if (!call.willReturn()) return blame("{0} may not return");
  if (call.getFunctionType()->isVarArg() || call.hasOperandBundles() || call.cannotDuplicate() ||
      call.hasByValArgument() || call.hasInAllocaArgument() || call.getType()->isVoidTy() ||
      call.getCallingConv() != call.getCalledFunction()->getCallingConv()) {
    return blame("{0} cannot be copied");
  }
  return std::nullopt;
}

// The pair that a checked operation yields is imported as two values, so only `extractvalue` may
// use it.
bool IsTakenApart(const llvm::Value* value, const llvm::Loop& loop) {
  const auto* checked = dyn_cast<llvm::WithOverflowInst>(value);
  return checked && loop.contains(checked) && checked->getLHS()->getType()->isIntegerTy() &&
         2 * BitsOf(checked->getLHS()->getType()) <= kMaxIntegerBits &&
         llvm::all_of(checked->users(), llvm::IsaPred<llvm::ExtractValueInst>);
}

std::optional<Refusal> ScreenOperation(const llvm::Instruction& instruction, const llvm::Loop& loop,
                                       const llvm::TargetLibraryInfo& library) {
  if (const auto* call = dyn_cast<llvm::CallBase>(&instruction)) {
    return ScreenCall(*call, loop, library);
  }
  if (isa<llvm::LoadInst, llvm::StoreInst>(instruction)) return ScreenAccess(instruction);
  if (const auto* gep = dyn_cast<llvm::GetElementPtrInst>(&instruction)) {
    if (!gep->getSourceElementType()->isScalableTy()) return std::nullopt;
    return Refusal{"it already works on vectors" + Position(instruction)};
  }
  if (isa<llvm::BinaryOperator, llvm::UnaryOperator, llvm::CastInst, llvm::CmpInst,
          llvm::SelectInst, llvm::FreezeInst, llvm::PHINode, llvm::BranchInst, llvm::SwitchInst,
          llvm::ExtractValueInst, llvm::InsertValueInst, llvm::ExtractElementInst,
          llvm::InsertElementInst, llvm::ShuffleVectorInst>(instruction)) {
    return std::nullopt;  // The last five are judged by their types.
  }
  if (instruction.isAtomic())
    return Refusal{"it holds an atomic operation" + Position(instruction)};
  return Refusal{llvm::formatv("it holds the instruction '{0}'{1}, which has no vector form",
                               instruction.getOpcodeName(), Position(instruction))};
}

std::optional<Refusal> ScreenInstruction(const llvm::Instruction& instruction,
                                         const llvm::Loop& loop, const llvm::LoopInfo& loops,
                                         const llvm::TargetLibraryInfo& library) {
  if (IsMarker(instruction) || IsTakenApart(&instruction, loop) || PieceBytesOf(instruction))
    return std::nullopt;
  if (auto refusal = ScreenOperation(instruction, loop, library)) return refusal;
  const bool is_carried =
      isa<llvm::PHINode>(instruction) && loops.isLoopHeader(instruction.getParent());
  if (MovesPairs(instruction) && !is_carried) return std::nullopt;
  if (!instruction.getType()->isVoidTy()) {
    if (auto refusal = ScreenType(instruction.getType(), instruction)) return refusal;
  }
  for (const llvm::Value* operand : instruction.operand_values()) {
    if (isa<llvm::BasicBlock>(operand) || IsTakenApart(operand, loop)) continue;
    if (auto refusal = ScreenType(operand->getType(), instruction)) return refusal;
  }
  return std::nullopt;
}

std::optional<Refusal> ScreenNest(llvm::Loop& loop, const llvm::LoopInfo& loops,
                                  const llvm::DominatorTree& dominators) {
  for (const llvm::Loop* level : loop.getLoopsInPreorder()) {
    if (level->getLoopDepth() - loop.getLoopDepth() >= kMaxNestDepth) {
      return Refusal{llvm::formatv("it is a nest of more than {0} levels", kMaxNestDepth)};
    }
    if (!level->isLoopSimplifyForm() ||
        !isa<llvm::BranchInst>(level->getLoopPreheader()->getTerminator())) {
      return Refusal{"it is entered or left by a jump that cannot be redirected"};
    }
    llvm::SmallVector<llvm::BasicBlock*> exits;
    level->getExitBlocks(exits);
    if (ExitEdgesOf(*level).empty()) return Refusal{"it never ends"};
    if (exits.size() > kMaxExitEdges) {
      return Refusal{llvm::formatv("it has more than {0} exits", kMaxExitEdges)};
    }
    for (const llvm::BasicBlock* exit : exits) {
      for (const llvm::PHINode& phi : exit->phis()) {
        if (auto refusal = ScreenType(phi.getType(), phi)) return refusal;
      }
    }
  }
  llvm::LoopBlocksRPO order(&loop);
  order.perform(&loops);
  if (llvm::containsIrreducibleCFG<const llvm::BasicBlock*>(order, loops)) {
    return Refusal{"a jump enters a cycle in its body from the side"};
  }
  if (!loop.isRecursivelyLCSSAForm(dominators, loops)) return Refusal{"it is not in LCSSA form"};
  return std::nullopt;
}

}  // namespace

std::optional<Refusal> ScreenFunction(const llvm::Function& function) {
  if (auto refusal = ScreenTarget(function)) return refusal;
  if (function.hasFnAttribute(llvm::Attribute::NoImplicitFloat)) {
    return Refusal{"the function may not use vector registers"};
  }
  if (function.hasFnAttribute(llvm::Attribute::StrictFP)) {
    return Refusal{"the function depends on the floating-point environment"};
  }
  return std::nullopt;
}

bool IsSupportedType(const llvm::Type* type) {
  if (type->isIntegerTy()) return BitsOf(type) <= kMaxIntegerBits;
  if (type->isPointerTy()) return type->getPointerAddressSpace() == 0;
  return type->is16bitFPTy() || type->isFloatTy() || type->isDoubleTy();
}

bool IsMarker(const llvm::Instruction& instruction) {
  const auto* call = dyn_cast<llvm::IntrinsicInst>(&instruction);
  return call && (call->isLifetimeStartOrEnd() || call->isDebugOrPseudoInst() ||
                  isa<llvm::AssumeInst, llvm::NoAliasScopeDeclInst>(call) ||
                  call->getIntrinsicID() == llvm::Intrinsic::prefetch ||
                  call->getIntrinsicID() == llvm::Intrinsic::sideeffect ||
                  call->getIntrinsicID() == llvm::Intrinsic::donothing);
}

bool IsExhaustive(const llvm::SwitchInst& choice) {
  return choice.getNumCases() > 0 && choice.defaultDestUnreachable();
}

llvm::SmallVector<const llvm::BasicBlock*> ExitEdgesOf(const llvm::Loop& loop) {
  llvm::SmallVector<const llvm::BasicBlock*> sources;
  for (const llvm::BasicBlock* block : loop.blocks()) {
    const auto* choice = dyn_cast<llvm::SwitchInst>(block->getTerminator());
    for (const llvm::BasicBlock* successor :
         llvm::drop_begin(llvm::successors(block), choice && IsExhaustive(*choice) ? 1 : 0)) {
      if (!loop.contains(successor)) sources.push_back(block);
    }
  }
  return sources;
}

Origin OriginOf(const llvm::Instruction& instruction) {
  const llvm::DebugLoc& location = instruction.getDebugLoc();
  const llvm::Value* handle = &instruction;
  return location ? Origin{handle, location.getLine(), location.getCol()} : Origin{handle};
}

void LocateInOwnFile(VPlan& plan) {
  for (VPRecipe* recipe : RecipesIn(plan.root())) {
    const auto* source = dyn_cast_or_null<llvm::Instruction>(
        static_cast<const llvm::Value*>(recipe->origin().handle));
    const llvm::DILocation* own = source ? source->getDebugLoc().get() : nullptr;
    const llvm::DILocation* place = own;
    while (place && place->getFilename() != plan.info().file) place = place->getInlinedAt();
    if (place && place != own)
      recipe->set_origin({recipe->origin().handle, place->getLine(), place->getColumn()});
  }
}

std::variant<MainPath, Refusal> Screen(llvm::Loop& loop, llvm::FunctionAnalysisManager& analyses) {
  llvm::Function& function = *loop.getHeader()->getParent();
  if (auto refusal = ScreenFunction(function)) return *refusal;
  const llvm::LoopInfo& loops = analyses.getResult<llvm::LoopAnalysis>(function);
  const llvm::DominatorTree& dominators = analyses.getResult<llvm::DominatorTreeAnalysis>(function);
  const llvm::TargetLibraryInfo& library =
      analyses.getResult<llvm::TargetLibraryAnalysis>(function);

  std::optional<MainPath> path = MainPath();
  std::optional<Refusal> first;
  llvm::SmallVector<const llvm::BasicBlock*> obstacles;
  unsigned size = 0;
  for (const llvm::BasicBlock* block : loop.blocks()) {
    for (const llvm::Instruction& instruction : *block) {
      if (!IsMarker(instruction) && ++size > kMaxInstructions) {
        return first.value_or(
            Refusal{llvm::formatv("it has more than {0} instructions", kMaxInstructions)});
      }
      if (IsSafeRoot(instruction)) continue;
      if (loops.getLoopFor(block) == &loop && HasUsualForm(instruction)) {
        path->resumes = true;
      } else if (auto refusal = ScreenInstruction(instruction, loop, loops, library)) {
        // What every iteration runs is the cause, even if something else comes first.
        if (loop.getLoopLatch() && dominators.dominates(block, loop.getLoopLatch()))
          return *refusal;
        if (!first) first = std::move(refusal);
        obstacles.push_back(block);
        break;
      }
    }
  }
  auto around = [&](llvm::ArrayRef<const llvm::BasicBlock*> blocks) {
    return MainPath::Around(loop, blocks,
                            analyses.getResult<llvm::BranchProbabilityAnalysis>(function));
  };
  if (first) {
    path = around(obstacles);
    if (!path) return *first;
  }
  if (first || loop.isInnermost()) {
    const auto detours = DetoursOf(loop, analyses);
    obstacles.append(detours);
    if (auto shorter = detours.empty() ? std::nullopt : around(obstacles))
      path = std::move(shorter);
  }
  if (auto refusal = ScreenNest(loop, loops, dominators)) return first.value_or(*refusal);
  return *path;
}

}  // namespace vplan
