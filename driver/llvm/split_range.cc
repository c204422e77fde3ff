#include "driver/llvm/split_range.h"

#include <bit>

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/Local.h"
#include "llvm/Transforms/Utils/ScalarEvolutionExpander.h"
#include "vplan/frontend/frontend.h"

namespace vplan {
namespace {

namespace Intrinsic = llvm::Intrinsic;
using llvm::BasicBlock;
using llvm::Instruction;
using llvm::PHINode;
using llvm::SCEV;
using llvm::Value;

constexpr size_t kMaxSplitInstructions = 500;
constexpr unsigned kMinSplitCount = 24;

bool MayBeCopied(const llvm::Loop& loop) {
  size_t size = 0;
  for (const BasicBlock* block : loop.blocks()) {
    size += block->size();
    auto is_plain = [](const Instruction& instruction) {
      return !isa<llvm::CallBase>(instruction) || isa<llvm::AssumeInst>(instruction) ||
             isa<llvm::NoAliasScopeDeclInst>(instruction) ||
             llvm::isSafeToSpeculativelyExecute(&instruction);
    };
    if (size > kMaxSplitInstructions || !isa<llvm::BranchInst>(block->getTerminator()) ||
        !llvm::all_of(*block, is_plain))
      return false;
  }
  return loop.isSafeToClone() &&
         llvm::all_of(loop.getLoopsInPreorder(), [](const llvm::Loop* part) {
           const LoopPragmas pragmas = ReadPragmas(*part);
           return part->isLoopSimplifyForm() && !pragmas.disabled && !pragmas.vectorized &&
                  !pragmas.hints.reorder;
         });
}

// The iterations from `first` to just below `end`.
struct Range {
  Value* first;
  Value* end;
};

// Computes before a loop. Sums saturate, in the direction that leaves a range empty.
class RangeBuilder {
 public:
  RangeBuilder(llvm::ScalarEvolution& evolution, Instruction& place)
      : expander_(evolution, "split"), builder_(&place) {}

  Value* Expand(const SCEV* value) {
    return expander_.expandCodeFor(value, value->getType(), builder_.GetInsertPoint());
  }
  Value* Count(const SCEV* back_edges) {
    return builder_.CreateAdd(Unsigned(back_edges), builder_.getInt64(1));
  }

  Range RangeOf(const Piece& piece, Value* count) {
    Value* first = builder_.getInt64(0);
    Value* last = builder_.getInt64(INT64_MAX - 1);
    for (const Side& side : piece) {
      const Line& line = side.line;
      const int64_t most = llvm::maxIntN(line.start->getType()->getIntegerBitWidth()) - 1;
      Value* low = Clamp(Intrinsic::smax, side.low, -most);
      Value* high = Clamp(Intrinsic::smin, side.high, most);
      for (const auto& [back_edges, rises] : line.inner) {
        Value* span = Call(Intrinsic::umin, Unsigned(back_edges), builder_.getInt64(INT64_MAX));
        (rises ? high : low) =
            rises ? Call(Intrinsic::ssub_sat, high, span) : Call(Intrinsic::sadd_sat, low, span);
      }
      Value* start = builder_.CreateSExt(Frozen(line.start), builder_.getInt64Ty());
      auto distance_to = [&](Value* limit) {
        return line.step > 0 ? Call(Intrinsic::ssub_sat, limit, start)
                             : Call(Intrinsic::ssub_sat, start, limit);
      };
      const int64_t size = std::abs(line.step);
      const int shift = std::countr_zero<uint64_t>(size);
      Value* near = distance_to(line.step > 0 ? low : high);
      Value* far = distance_to(line.step > 0 ? high : low);
      near = Call(Intrinsic::sadd_sat, near, builder_.getInt64(size - 1));
      first = Call(Intrinsic::smax, first, builder_.CreateAShr(near, shift));
      last = Call(Intrinsic::smin, last, builder_.CreateAShr(far, shift));
    }
    Value* end = Call(Intrinsic::smax, builder_.CreateAdd(last, builder_.getInt64(1)), first);
    return {Call(Intrinsic::umin, first, count), Call(Intrinsic::umin, end, count)};
  }

 private:
  // The source may use such a value only under a condition.
  Value* Frozen(const SCEV* value) {
    Value* expanded = Expand(value);
    if (llvm::isGuaranteedNotToBeUndefOrPoison(expanded)) return expanded;
    Value*& frozen = frozen_[expanded];
    return frozen ? frozen : frozen = builder_.CreateFreeze(expanded);
  }
  Value* Unsigned(const SCEV* value) {
    return builder_.CreateZExt(Frozen(value), builder_.getInt64Ty());
  }
  Value* Call(Intrinsic::ID id, Value* a, Value* b) {
    return builder_.CreateBinaryIntrinsic(id, a, b);
  }
  Value* Clamp(Intrinsic::ID id, const Limit& limit, int64_t extreme) {
    if (!limit.value) return builder_.getInt64(extreme);
    Value* value = Call(Intrinsic::sadd_sat, Frozen(limit.value), builder_.getInt64(limit.offset));
    return Call(id, value, builder_.getInt64(extreme));
  }

  llvm::SCEVExpander expander_;
  llvm::IRBuilder<> builder_;
  llvm::DenseMap<Value*, Value*> frozen_;
};

void Fold(const Piece& piece, llvm::ValueToValueMapTy& copies) {
  auto copy_of = [&](Value* value) {
    Value* copy = copies.lookup(value);
    return copy ? copy : value;
  };
  for (const Side& side : piece) {
    if (!side.instruction) continue;
    auto* copy = llvm::cast<Instruction>(copy_of(side.instruction));
    llvm::IRBuilder<> builder(copy);
    Value* value = copy_of(side.replacement);
    if (side.minus) value = builder.CreateSub(value, copy_of(side.minus));
    if (side.negated) value = builder.CreateNeg(value);
    copy->replaceAllUsesWith(value);
    copy->eraseFromParent();
  }
}

// A phi of the header. An induction is computed anew for each copy, so that it stays one.
struct State {
  PHINode* phi;
  Value* start;
  Value* step = nullptr;
  PHINode* now = nullptr;   // Before a copy runs.
  PHINode* next = nullptr;  // After it.
};

}  // namespace

std::optional<Cuts> SplitRange::Find(llvm::Loop& loop, llvm::ScalarEvolution& evolution,
                                     const llvm::LoopInfo& loops) {
  if (!loop.getExitBlock() || loop.getExitingBlock() != loop.getLoopLatch() || !MayBeCopied(loop))
    return std::nullopt;
  const SCEV* back_edges = evolution.getBackedgeTakenCount(&loop);
  const unsigned most = evolution.getSmallConstantMaxTripCount(&loop);
  if (isa<llvm::SCEVCouldNotCompute>(back_edges) ||
      back_edges->getType()->getIntegerBitWidth() > 64 || (most != 0 && most < kMinSplitCount))
    return std::nullopt;
  Cuts cuts = FindCuts(loop, evolution, loops);
  if (cuts.pieces.empty()) return std::nullopt;

  std::vector<const SCEV*> needed = {back_edges};
  for (const Piece& piece : cuts.pieces) {
    for (const Side& side : piece) {
      needed.insert(needed.end(), {side.line.start, side.low.value, side.high.value});
      llvm::append_range(needed, llvm::make_first_range(side.line.inner));
    }
  }
  const llvm::SCEVExpander expander(evolution, "");
  auto is_of_another_loop = [&](const SCEV* part) {
    const auto* recurrence = dyn_cast<llvm::SCEVAddRecExpr>(part);
    return recurrence && !recurrence->getLoop()->contains(&loop);
  };
  const bool can_compute = llvm::all_of(needed, [&](const SCEV* value) {
    return !value || (!llvm::SCEVExprContains(value, is_of_another_loop) &&
                      expander.isSafeToExpandAt(value, loop.getLoopPreheader()->getTerminator()));
  });
  return can_compute ? std::optional(std::move(cuts)) : std::nullopt;
}

//   choose: if (t is in a piece) its copy, to its end; else the rest, to the next piece
//   next:   if (t < count) goto choose
SplitRange::SplitRange(llvm::Loop& loop, const Cuts& cuts, llvm::ScalarEvolution& evolution) {
  BasicBlock* preheader = loop.getLoopPreheader();
  BasicBlock* latch = loop.getLoopLatch();
  BasicBlock* exit = loop.getExitBlock();
  llvm::Function* function = preheader->getParent();
  std::vector<State> states;
  std::vector<Range> ranges;
  Value* count = nullptr;
  {
    RangeBuilder before(evolution, *preheader->getTerminator());
    count = before.Count(evolution.getBackedgeTakenCount(&loop));
    for (const Piece& piece : cuts.pieces) ranges.push_back(before.RangeOf(piece, count));
    for (PHINode& phi : loop.getHeader()->phis()) {
      State& state = states.emplace_back(&phi, phi.getIncomingValueForBlock(preheader));
      if (!evolution.isSCEVable(phi.getType())) continue;
      const auto* induction = dyn_cast<llvm::SCEVAddRecExpr>(evolution.getSCEV(&phi));
      if (!induction || induction->getLoop() != &loop || !induction->isAffine()) continue;
      if (const auto* step = dyn_cast<llvm::SCEVConstant>(induction->getOperand(1)))
        state.step = step->getValue();
    }
  }
  BasicBlock* whole = preheader->splitBasicBlock(preheader->getTerminator(), "split.whole");
  auto new_block = [&](const char* name) {
    return BasicBlock::Create(function->getContext(), name, function, whole);
  };
  BasicBlock* choose = new_block("split.choose");
  BasicBlock* next = new_block("split.next");
  preheader->getTerminator()->eraseFromParent();
  llvm::IRBuilder<> builder(preheader);
  builder.SetCurrentDebugLocation(loop.getStartLoc());
  choice_ = builder.CreateCondBr(builder.CreateFreeze(builder.getTrue()), choose, whole);

  llvm::IRBuilder<> join(next);
  builder.SetInsertPoint(choose);
  auto add_state = [&](Value* start) {
    PHINode* now = builder.CreatePHI(start->getType(), 2);
    PHINode* after = join.CreatePHI(start->getType(), 3);
    now->addIncoming(start, preheader);
    now->addIncoming(after, next);
    return std::pair(now, after);
  };
  const auto [position, reached] = add_state(builder.getInt64(0));
  for (State& state : states) {
    if (!state.step) std::tie(state.now, state.next) = add_state(state.start);
  }
  std::vector<std::pair<PHINode*, Value*>> results;
  for (PHINode& phi : exit->phis()) {
    results.emplace_back(join.CreatePHI(phi.getType(), 3), phi.getIncomingValueForBlock(latch));
    phi.addIncoming(results.back().first, next);
  }
  llvm::MDNode* control = llvm::makePostTransformationMetadata(
      function->getContext(), nullptr, {},
      {llvm::MDNode::get(function->getContext(),
                         {llvm::MDString::get(function->getContext(), "llvm.loop.isvectorized"),
                          llvm::ConstantAsMetadata::get(builder.getInt32(1))})});
  join.CreateCondBr(join.CreateICmpEQ(reached, count), exit, choose)
      ->setMetadata(llvm::LLVMContext::MD_loop, control);

  llvm::SmallVector<BasicBlock*> copied;
  // Goes on from the builder's block.
  auto add_copy = [&](const Piece& piece, Value* first, Value* end) {
    BasicBlock* entry = builder.GetInsertBlock();
    llvm::ValueToValueMapTy copies;
    llvm::SmallVector<BasicBlock*> blocks;
    for (BasicBlock* block : loop.blocks()) {
      copies[block] = blocks.emplace_back(llvm::CloneBasicBlock(block, copies, ".split", function));
      blocks.back()->moveBefore(next);
    }
    copies[whole] = entry;
    llvm::remapInstructionsInBlocks(blocks, copies);
    auto* last = llvm::cast<BasicBlock>(copies[latch]);
    for (const State& state : states) {
      auto* phi = llvm::cast<PHINode>(copies[state.phi]);
      Value* start = state.now;
      if (state.step) {
        Value* way =
            builder.CreateMul(builder.CreateZExtOrTrunc(first, state.step->getType()), state.step);
        start = phi->getType()->isPointerTy() ? builder.CreatePtrAdd(state.start, way)
                                              : builder.CreateAdd(state.start, way);
      } else {
        state.next->addIncoming(phi->getIncomingValueForBlock(last), last);
      }
      phi->setIncomingValueForBlock(entry, start);
    }
    for (const auto [phi, value] : results) {
      Value* copy = copies.lookup(value);
      phi->addIncoming(copy ? copy : value, last);
    }
    reached->addIncoming(end, last);
    builder.CreateBr(blocks.front());

    builder.SetInsertPoint(blocks.front(), blocks.front()->begin());
    PHINode* counter = builder.CreatePHI(first->getType(), 2);
    Instruction* old = last->getTerminator();
    builder.SetInsertPoint(old);
    counter->addIncoming(first, entry);
    counter->addIncoming(builder.CreateNUWAdd(counter, builder.getInt64(1)), last);
    builder
        .CreateCondBr(builder.CreateICmpEQ(counter->getIncomingValue(1), end), next, blocks.front())
        ->copyMetadata(*old, {llvm::LLVMContext::MD_loop});
    old->eraseFromParent();
    Fold(piece, copies);
    llvm::append_range(copied, blocks);
    return blocks.front();
  };

  // A piece is entered only at its start, which lets its guards leave the loops around it.
  Value* stop = count;
  for (const auto [piece, range] : llvm::zip(cuts.pieces, ranges)) {
    Value* has_iterations = builder.CreateICmpULT(range.first, range.end);
    Value* is_ahead =
        builder.CreateAnd(has_iterations, builder.CreateICmpULT(position, range.first));
    Value* nearest = builder.CreateBinaryIntrinsic(Intrinsic::umin, stop, range.first);
    stop = builder.CreateSelect(is_ahead, nearest, stop);
    BasicBlock* enter = new_block("split.piece");
    BasicBlock* other = new_block("split.other");
    builder.CreateCondBr(
        builder.CreateAnd(has_iterations, builder.CreateICmpEQ(position, range.first)), enter,
        other);
    builder.SetInsertPoint(enter);
    pieces_.push_back(add_copy(piece, range.first, range.end));
    builder.SetInsertPoint(other);
  }
  rest_ = add_copy({}, position, stop);
  for (BasicBlock* block : copied) {
    llvm::SimplifyInstructionsInBlock(block);
    llvm::ConstantFoldTerminator(block);
  }
  llvm::EliminateUnreachableBlocks(*function, nullptr, /*KeepOneInputPHIs=*/true);
}

void SplitRange::Choose(bool copies) {
  BasicBlock* block = choice_->getParent();
  choice_->setCondition(llvm::ConstantInt::getBool(block->getContext(), copies));
  llvm::ConstantFoldTerminator(block);
  llvm::EliminateUnreachableBlocks(*block->getParent());
  llvm::SimplifyInstructionsInBlock(block);
}

}  // namespace vplan
