#include "driver/llvm/small_counts.h"

#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/Transforms/Utils/LCSSA.h"
#include "llvm/Transforms/Utils/Local.h"
#include "llvm/Transforms/Utils/LoopSimplify.h"
#include "vplan/codegen/copy_blocks.h"
#include "vplan/frontend/frontend.h"
#include "vplan/frontend/loop_profile.h"

namespace vplan {
namespace {

using llvm::BasicBlock;
using llvm::Instruction;
using llvm::SCEV;
using llvm::Value;

constexpr unsigned kMaxCount = 4;
// Four copies are repaid only by a small nest, in a function that has little else to do.
constexpr size_t kMaxInstructions = 48;
constexpr size_t kMaxLoopsInFunction = 6;

class Nest {
 public:
  // Nothing unless `outer` is a loop over records whose length is the trip count of its one child.
  static std::optional<Nest> Of(llvm::Loop& outer, const llvm::LoopInfo& loops,
                                llvm::ScalarEvolution& evolution) {
    if (outer.getSubLoops().size() != 1 || !outer.isLoopSimplifyForm()) return std::nullopt;
    llvm::Loop& inner = *outer.getSubLoops().front();
    if (inner.getNumBlocks() != 1 || !inner.getExitBlock() || !inner.getLoopPreheader() ||
        !IsPlain(outer) || !IsPlain(inner))
      return std::nullopt;
    const SCEV* back_edges = evolution.getBackedgeTakenCount(&inner);
    if (isa<llvm::SCEVCouldNotCompute>(back_edges) ||
        !evolution.isLoopInvariant(back_edges, &outer))
      return std::nullopt;
    Value* count = nullptr;
    llvm::SCEVExprContains(back_edges, [&](const SCEV* part) {
      if (const auto* unknown = dyn_cast<llvm::SCEVUnknown>(part)) count = unknown->getValue();
      return count != nullptr;
    });
    if (!count || !count->getType()->isIntegerTy() || count->getType()->getIntegerBitWidth() < 8)
      return std::nullopt;
    // Scalar evolution sees into earlier loops, whose copies would then bypass the count.
    const auto* step = dyn_cast<Instruction>(count);
    if (const llvm::Loop* home = step ? loops.getLoopFor(step->getParent()) : nullptr;
        home && !home->contains(&outer))
      return std::nullopt;
    Nest nest(outer, count, evolution);
    for (unsigned trips = 1; trips <= kMaxCount; ++trips) {
      const llvm::ConstantInt* known = nest.ValueOf(back_edges, trips);
      if (!known || !known->equalsInt(trips - 1)) return std::nullopt;
    }
    return nest.WalksRecords() ? std::optional(nest) : std::nullopt;
  }

  // What the invariants of the nest are for a count.
  llvm::SmallVector<std::pair<Value*, Value*>> ConstantsFor(unsigned count) const {
    llvm::SmallVector<std::pair<Value*, Value*>> constants;
    for (BasicBlock* block : outer_->blocks()) {
      for (Instruction& instruction : *block) {
        for (Value* operand : instruction.operand_values()) {
          if (!operand->getType()->isIntegerTy() || isa<llvm::Constant>(operand) ||
              !outer_->isLoopInvariant(operand))
            continue;
          if (Value* known = ValueOf(evolution_->getSCEV(operand), count))
            constants.emplace_back(operand, known);
        }
      }
    }
    return constants;
  }

  llvm::Loop& outer() const { return *outer_; }
  llvm::Loop& inner() const { return *outer_->getSubLoops().front(); }
  Value* count() const { return count_; }

 private:
  Nest(llvm::Loop& outer, Value* count, llvm::ScalarEvolution& evolution)
      : outer_(&outer), count_(count), evolution_(&evolution) {}

  // Whether it is small, can be copied, and has no pragma that a copy would have to follow.
  static bool IsPlain(const llvm::Loop& loop) {
    const LoopPragmas pragmas = ReadPragmas(loop);
    size_t size = 0;
    for (const BasicBlock* block : loop.blocks()) {
      size += block->size();
      auto is_plain = [](const Instruction& instruction) {
        return !isa<llvm::CallBase>(instruction) ||
               llvm::isSafeToSpeculativelyExecute(&instruction);
      };
      if (!isa<llvm::BranchInst>(block->getTerminator()) || !llvm::all_of(*block, is_plain))
        return false;
    }
    return size <= kMaxInstructions && !pragmas.disabled && !pragmas.vectorized &&
           !pragmas.hints.forced;
  }

  llvm::ConstantInt* ValueOf(const SCEV* expression, unsigned count) const {
    llvm::ValueToSCEVMapTy known = {{count_, evolution_->getConstant(count_->getType(), count)}};
    const auto* constant = dyn_cast<llvm::SCEVConstant>(
        llvm::SCEVParameterRewriter::rewrite(expression, *evolution_, known));
    return constant ? constant->getValue() : nullptr;
  }

  // Whether the count settles the stride of each access of the inner loop, and no store stays put.
  bool WalksRecords() const {
    bool walks = false;
    bool stores = false;
    for (Instruction& instruction : *inner().getHeader()) {
      Value* pointer = llvm::getLoadStorePointerOperand(&instruction);
      if (!pointer) continue;
      const bool is_store = isa<llvm::StoreInst>(instruction);
      const SCEV* address = evolution_->getSCEV(pointer);
      if (const auto* along = dyn_cast<llvm::SCEVAddRecExpr>(address);
          along && along->getLoop() == &inner()) {
        if (!isa<llvm::SCEVConstant>(along->getOperand(1))) return false;
        address = along->getStart();
      }
      if (!is_store && evolution_->isLoopInvariant(address, outer_)) continue;
      const auto* down = dyn_cast<llvm::SCEVAddRecExpr>(address);
      if (!down || down->getLoop() != outer_ || !ValueOf(down->getOperand(1), 1)) return false;
      walks |= !isa<llvm::SCEVConstant>(down->getOperand(1));
      stores |= is_store;
    }
    // A loop around a sum may be the best level, and copies inside it would spoil that.
    return walks && (stores || outer_->isOutermost());
  }

  llvm::Loop* outer_;
  Value* count_;
  llvm::ScalarEvolution* evolution_;
};

// Replaces the loop that `block` is by so many of its iterations.
void Unroll(BasicBlock& block, unsigned count) {
  auto* latch = cast<llvm::BranchInst>(block.getTerminator());
  const auto body = llvm::to_vector(llvm::drop_end(llvm::make_pointer_range(block)));
  llvm::DenseMap<Value*, Value*> last;
  for (unsigned iteration = 0; iteration < count; ++iteration) {
    llvm::DenseMap<Value*, Value*> now;
    for (Instruction* instruction : body) {
      if (auto* phi = dyn_cast<llvm::PHINode>(instruction)) {
        Value* incoming =
            phi->getIncomingValue((phi->getIncomingBlock(0) == &block) == (iteration == 0));
        now[phi] = last.lookup_or(incoming, incoming);
        continue;
      }
      Instruction* copy = instruction->clone();
      copy->insertBefore(latch->getIterator());
      for (llvm::Use& operand : copy->operands()) operand = now.lookup_or(operand, operand.get());
      now[instruction] = copy;
    }
    last = std::move(now);
  }
  llvm::IRBuilder<>(latch).CreateBr(latch->getSuccessor(latch->getSuccessor(0) == &block));
  latch->eraseFromParent();
  for (Instruction* instruction : body) {
    instruction->dropDbgRecords();
    instruction->replaceAllUsesWith(last[instruction]);
    instruction->eraseFromParent();
  }
}

// Gives the header of a copy of the nest, which `choice` leads to.
BasicBlock* AddCopy(const Nest& nest, unsigned count,
                    llvm::ArrayRef<std::pair<Value*, Value*>> constants, llvm::SwitchInst& choice) {
  BasicBlock* general = choice.getDefaultDest();
  auto* entry =
      BasicBlock::Create(choice.getContext(), "vplan.count", general->getParent(), general);
  llvm::ValueToValueMapTy copies;
  for (const auto [value, constant] : constants) copies[value] = constant;
  copies[general] = entry;
  const llvm::SmallVector<BasicBlock*> blocks =
      CopyBlocks(nest.outer().getBlocks(), *general, copies);
  llvm::IRBuilder<>(entry).CreateBr(blocks.front());
  choice.addCase(llvm::ConstantInt::get(cast<llvm::IntegerType>(nest.count()->getType()), count),
                 entry);
  Unroll(*cast<BasicBlock>(copies[nest.inner().getHeader()]), count);
  for (BasicBlock* block : blocks) llvm::SimplifyInstructionsInBlock(block);
  return blocks.front();
}

}  // namespace

void SmallCounts::AddCopies(llvm::Function& function, llvm::FunctionAnalysisManager& analyses) {
  const auto loops = analyses.getResult<llvm::LoopAnalysis>(function).getLoopsInPreorder();
  if (function.hasOptSize() || function.hasFnAttribute(llvm::Attribute::Cold) ||
      loops.size() > kMaxLoopsInFunction)
    return;
  // All is found out before anything changes.
  using Constants = llvm::SmallVector<std::pair<Value*, Value*>>;
  std::vector<std::pair<Nest, std::vector<Constants>>> nests;
  for (llvm::Loop* loop : loops) {
    if (loop->isInnermost() || ReadLoopProfile(*loop).heat == Heat::kCold) continue;
    const std::optional<Nest> nest =
        Nest::Of(*loop, analyses.getResult<llvm::LoopAnalysis>(function),
                 analyses.getResult<llvm::ScalarEvolutionAnalysis>(function));
    if (!nest) continue;
    nests.emplace_back(*nest, std::vector<Constants>());
    for (unsigned count = 1; count <= kMaxCount; ++count)
      nests.back().second.push_back(nest->ConstantsFor(count));
  }
  if (nests.empty()) return;

  for (const auto& [nest, constants] : nests) {
    BasicBlock* preheader = nest.outer().getLoopPreheader();
    BasicBlock* general = preheader->splitBasicBlock(preheader->getTerminator(), "vplan.any.count");
    preheader->getTerminator()->eraseFromParent();
    llvm::IRBuilder<> builder(preheader);
    // The source need not use the count if the outer loop leaves at once.
    llvm::SwitchInst* choice = builder.CreateSwitch(builder.CreateFreeze(nest.count()), general);
    for (unsigned count = 1; count <= kMaxCount; ++count)
      copies_.insert({AddCopy(nest, count, constants[count - 1], *choice), {choice, count}});
  }
  analyses.invalidate(function, llvm::PreservedAnalyses::none());
  llvm::removeUnreachableBlocks(function);
  llvm::FunctionPassManager passes;
  passes.addPass(llvm::LoopSimplifyPass());
  passes.addPass(llvm::LCSSAPass());
  passes.run(function, analyses);
}

unsigned SmallCounts::CountOf(const llvm::Loop& loop) const {
  const auto* found = copies_.find(loop.getHeader());
  return found == copies_.end() ? 0 : found->second.count;
}

void SmallCounts::Keep(const llvm::Loop& loop) {
  if (auto* found = copies_.find(loop.getHeader()); found != copies_.end())
    kept_.insert(found->second.choice);
}

void SmallCounts::RemoveOtherCopies() {
  llvm::Function* changed = nullptr;
  for (const Copy& copy : llvm::make_second_range(copies_)) {
    auto* choice = llvm::cast_or_null<llvm::SwitchInst>(copy.choice);
    if (!choice || kept_.contains(choice)) continue;
    auto* type = cast<llvm::IntegerType>(choice->getCondition()->getType());
    choice->removeCase(choice->findCaseValue(llvm::ConstantInt::get(type, copy.count)));
    changed = choice->getFunction();
  }
  if (changed) llvm::removeUnreachableBlocks(*changed);
}

}  // namespace vplan
