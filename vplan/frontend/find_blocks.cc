#include <map>

#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/IntrinsicInst.h"
#include "vplan/frontend/blocks.h"
#include "vplan/frontend/frontend.h"
#include "vplan/frontend/screen.h"

namespace vplan {
namespace {

using llvm::BasicBlock;
using Piece = SourceBlock::Piece;

// A longer loop fills vectors by itself.
constexpr unsigned kMaxTrips = 16;
// Instructions, with the loops unrolled.
constexpr uint64_t kMaxSize = 5000;
// Basic blocks between a branch and its join, and their instructions. Outside a loop, only a small
// conditional is likely to be one of many like it.
constexpr size_t kMaxArms = 16;
constexpr uint64_t kMaxLoneConditional = 40;
constexpr unsigned kFewestStores = 4;
constexpr unsigned kFewestLoads = 8;

bool IsPlainAccess(const llvm::Instruction& access) {
  const unsigned bits = BitsOf(llvm::getLoadStoreType(&access));
  return !access.isVolatile() && !access.isAtomic() && bits >= 8 && llvm::isPowerOf2_32(bits) &&
         !llvm::getLoadStorePointerOperand(&access)->isSwiftError();
}

bool IsElementwise(const llvm::IntrinsicInst& call) {
  const llvm::Intrinsic::ID id = call.getIntrinsicID();
  return llvm::isTriviallyVectorizable(id) && !call.hasOperandBundles() &&
         llvm::all_of(call.args(), [&](const llvm::Use& argument) {
           return isa<llvm::ConstantInt>(argument) ||
                  !llvm::isVectorIntrinsicWithScalarOpAtArg(id, argument.getOperandNo(), nullptr);
         });
}

bool CanHold(const llvm::Instruction& instruction, bool in_loop) {
  if (IsMarker(instruction)) {
    // A block that starts after the declaration of a scope can use it.
    return instruction.isLifetimeStartOrEnd() || isa<llvm::AssumeInst>(instruction) ||
           (in_loop && isa<llvm::NoAliasScopeDeclInst>(instruction));
  }
  auto is_supported = [](const llvm::Value* value) { return IsSupportedType(value->getType()); };
  if (!llvm::all_of(instruction.operand_values(), is_supported) ||
      !(isa<llvm::StoreInst>(instruction) || is_supported(&instruction)))
    return false;
  if (isa<llvm::LoadInst, llvm::StoreInst>(instruction)) return IsPlainAccess(instruction);
  if (const auto* call = dyn_cast<llvm::IntrinsicInst>(&instruction)) return IsElementwise(*call);
  if (const auto* gep = dyn_cast<llvm::GetElementPtrInst>(&instruction))
    return !gep->getSourceElementType()->isScalableTy();
  return isa<llvm::BinaryOperator, llvm::UnaryOperator, llvm::CastInst, llvm::CmpInst,
             llvm::SelectInst, llvm::FreezeInst, llvm::PHINode>(instruction);
}

bool CanHoldAll(const BasicBlock& block, bool in_loop) {
  return isa<llvm::BranchInst>(block.getTerminator()) && !block.hasAddressTaken() &&
         std::all_of(block.begin(), block.getTerminator()->getIterator(),
                     [&](const llvm::Instruction& each) { return CanHold(each, in_loop); });
}

uint64_t SizeOf(llvm::ArrayRef<Piece> pieces) {
  uint64_t size = 0;
  for (const Piece& piece : pieces)
    size += piece.trips ? piece.trips * SizeOf(piece.body) : piece.block->size();
  return size;
}

// Calls `visit` for each basic block, with the number of times that it may run.
void ForEachBlock(llvm::ArrayRef<Piece> pieces, unsigned times,
                  llvm::function_ref<void(BasicBlock&, unsigned)> visit) {
  for (const Piece& piece : pieces)
    piece.trips ? ForEachBlock(piece.body, times * piece.trips, visit) : visit(*piece.block, times);
}

void ForEachInstruction(const SourceBlock& source,
                        llvm::function_ref<void(llvm::Instruction&, unsigned)> visit) {
  ForEachBlock(source.pieces, 1, [&](BasicBlock& block, unsigned times) {
    for (llvm::Instruction& instruction : llvm::make_range(
             &block == source.begin->getParent() ? source.begin->getIterator() : block.begin(),
             &block == source.end->getParent() ? source.end->getIterator() : block.end()))
      visit(instruction, times);
  });
}

// What lies between the end of a basic block and the next one that is sure to run.
struct Passage {
  std::vector<Piece> pieces;
  BasicBlock* next;
};

class PassageFinder {
 public:
  PassageFinder(llvm::Function& function, llvm::FunctionAnalysisManager& analyses)
      : function_(function),
        analyses_(analyses),
        loops_(analyses.getResult<llvm::LoopAnalysis>(function)) {}

  std::optional<Passage> After(BasicBlock& block, bool in_loop) {
    if (!isa<llvm::BranchInst>(block.getTerminator())) return std::nullopt;
    llvm::Loop* loop = loops_.getLoopFor(block.getSingleSuccessor());
    std::optional<Passage> passage = loop && loop->getLoopPreheader() == &block
                                         ? ThroughLoop(*loop)
                                         : ThroughArms(block, in_loop);
    if (!passage || passage->next->hasAddressTaken() ||
        loops_.getLoopFor(passage->next) != loops_.getLoopFor(&block) ||
        !llvm::all_of(passage->next->phis(), [](const auto& phi) { return CanHold(phi, false); }))
      return std::nullopt;
    return passage;
  }

 private:
  std::optional<Passage> ThroughLoop(llvm::Loop& loop) {
    BasicBlock* latch = loop.getLoopLatch();
    if (!loop.isLoopSimplifyForm() || loop.getExitingBlock() != latch || !loop.getExitBlock() ||
        loop.getLoopDepth() > kMaxNestDepth)
      return std::nullopt;
    const LoopPragmas pragmas = ReadPragmas(loop);
    if (pragmas.disabled || pragmas.vectorized || pragmas.hints.forced) return std::nullopt;
    Piece whole{.block = loop.getHeader(),
                .trips = analyses_.getResult<llvm::ScalarEvolutionAnalysis>(function_)
                             .getSmallConstantTripCount(&loop)};
    if (whole.trips == 0 || whole.trips > kMaxTrips) return std::nullopt;
    for (BasicBlock* block = loop.getHeader(); CanHoldAll(*block, /*in_loop=*/true);) {
      whole.body.push_back({block});
      if (block == latch) return Passage{{std::move(whole)}, loop.getExitBlock()};
      std::optional<Passage> passage = After(*block, /*in_loop=*/true);
      if (!passage) break;
      llvm::append_range(whole.body, passage->pieces);
      block = passage->next;
    }
    return std::nullopt;
  }

  // Takes in each basic block once all its predecessors are in, until only one way is left.
  std::optional<Passage> ThroughArms(BasicBlock& fork, bool in_loop) {
    llvm::SmallPtrSet<const BasicBlock*, 8> taken = {&fork};
    llvm::SmallSetVector<BasicBlock*, 4> open(llvm::succ_begin(&fork), llvm::succ_end(&fork));
    auto is_ready = [&](const BasicBlock* block) {
      return !taken.contains(block) && llvm::all_of(llvm::predecessors(block), [&](auto* from) {
        return taken.contains(from);
      });
    };
    std::vector<Piece> arms;
    while (arms.size() <= kMaxArms && (in_loop || SizeOf(arms) <= kMaxLoneConditional)) {
      const auto* ready = llvm::find_if(open, is_ready);
      if (ready == open.end()) break;
      BasicBlock* block = *ready;
      if (open.size() == 1) return Passage{std::move(arms), block};
      if (!CanHoldAll(*block, in_loop) || loops_.getLoopFor(block) != loops_.getLoopFor(&fork))
        break;
      arms.push_back({.block = block, .is_conditional = true});
      taken.insert(block);
      open.remove(block);
      open.insert_range(llvm::successors(block));
    }
    return std::nullopt;
  }

  llvm::Function& function_;
  llvm::FunctionAnalysisManager& analyses_;
  const llvm::LoopInfo& loops_;
};

}  // namespace

bool MayHaveBlocks(const llvm::Function& function) {
  return !function.hasOptSize() && !function.hasFnAttribute(llvm::Attribute::Cold) &&
         !ScreenFunction(function);
}

SourceBlock FindBlock(llvm::Instruction& begin, Reach reach,
                      llvm::FunctionAnalysisManager& analyses) {
  PassageFinder passages(*begin.getFunction(), analyses);
  SourceBlock source{.begin = &begin, .end = &begin, .pieces = {{begin.getParent()}}};
  for (uint64_t size = 0; size < kMaxSize; ++size) {
    if (CanHold(*source.end, /*in_loop=*/false)) {
      source.end = source.end->getNextNode();
      continue;
    }
    if (!source.end->isTerminator() || reach == Reach::kOneBasicBlock) break;
    std::optional<Passage> passage = passages.After(*source.end->getParent(), /*in_loop=*/false);
    if (!passage || (size += SizeOf(passage->pieces)) >= kMaxSize) break;
    llvm::append_range(source.pieces, passage->pieces);
    source.pieces.push_back({passage->next});
    source.end = &*passage->next->getFirstNonPHIIt();
  }

  ForEachInstruction(
      source, [&](llvm::Instruction& each, unsigned) { source.instructions.push_back(&each); });
  const llvm::SmallPtrSet<const llvm::User*, 32> inside(llvm::from_range, source.instructions);
  for (llvm::Instruction* instruction : source.instructions) {
    if (!llvm::all_of(instruction->users(), [&](auto* user) { return inside.contains(user); }))
      source.live_outs.push_back(instruction);
  }
  return source;
}

bool HasLikeAccesses(const SourceBlock& block) {
  std::map<std::tuple<const llvm::Value*, llvm::Type*, bool>, unsigned> counts;
  bool has_many = false;
  bool computes = false;
  ForEachInstruction(block, [&](const llvm::Instruction& instruction, unsigned times) {
    const llvm::Value* address = llvm::getLoadStorePointerOperand(&instruction);
    llvm::Type* type = address ? llvm::getLoadStoreType(&instruction) : nullptr;
    if (!address || type->isPointerTy()) return;
    const bool stores = isa<llvm::StoreInst>(instruction);
    computes |= stores ? isa<llvm::Instruction>(instruction.getOperand(0)) : true;
    constexpr unsigned kMaxLookup = 64;
    unsigned& count = counts[{llvm::getUnderlyingObject(address, kMaxLookup), type, stores}];
    has_many |= (count += times) >= (stores ? kFewestStores : kFewestLoads);
  });
  return has_many && computes;
}

}  // namespace vplan
