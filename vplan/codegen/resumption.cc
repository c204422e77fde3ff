#include "vplan/codegen/resumption.h"

#include "vplan/analysis/exits.h"
#include "vplan/codegen/copy_blocks.h"
#include "vplan/codegen/loop_metadata.h"
#include "vplan/ir/skeleton.h"
#include "vplan/target/tuning.h"

namespace vplan {
namespace {

using llvm::BasicBlock;
using llvm::Value;

// The fewest iterations that take the scalar loop past whatever stopped the plan. A side exit lies
// somewhere in a vector, while a limit or a guard stops the plan at the very iteration.
uint64_t ShortestBurst(const VPlan& plan) {
  const auto loops = plan.VectorLoops();
  if (loops.empty() || ExitTests(*loops.back()).empty()) return tuning::kShortestBurst;
  return loops.back()->loop().lanes().getKnownMinValue();
}

// A search that a loop starts again and again may end at once more often than not.
bool IsWorthPeeling(const SourceLoop& source) {
  size_t size = 0;
  for (const BasicBlock* block : source.blocks) {
    if (!isa<llvm::BranchInst>(block->getTerminator()) ||
        llvm::any_of(*block, llvm::IsaPred<llvm::CallBase>))
      return false;
    size += block->size();
  }
  return !source.enclosing_entries.empty() && size <= tuning::kMaxPeeledSearch;
}

}  // namespace

const VPRegionBlock* ScalarLoopOf(const VPlan& plan) {
  auto loops = LoopsIn(plan.root());
  llvm::erase_if(loops, std::mem_fn(&VPRegionBlock::EnclosingLoop));
  return loops.empty() ? nullptr : loops.back();
}

Resumption::Resumption(const VPlan& plan, const SourceLoop& source, BasicBlock* start)
    : plan_(plan),
      source_(source),
      start_(start),
      scalar_start_(ScalarLoopOf(plan)->loop().scalar_start) {
  llvm::IRBuilder<> builder(start);
  auto carry = [&](Value* first, const llvm::Twine& name) {
    llvm::PHINode* phi = builder.CreatePHI(first->getType(), 2, name);
    phi->addIncoming(first, source.preheader);
    return phi;
  };
  for (const llvm::PHINode& phi : source.header->phis())
    states_[&phi] = carry(phi.getIncomingValueForBlock(source.preheader), phi.getName());
  states_[source.header] = carry(builder.getInt64(0), "iteration");
  if (scalar_start_ == 0 || !source.asides.empty() || !GuardsOf(plan).empty())
    last_burst_ = carry(builder.getInt64(0), "burst");
}

void Resumption::StartBurst(Value* iteration, llvm::IRBuilderBase& builder) {
  if (!last_burst_) return;
  Value* progress = builder.CreateSub(iteration, states_.at(source_.header));
  Value* longer =
      builder.CreateBinaryIntrinsic(llvm::Intrinsic::umin, builder.CreateShl(last_burst_, 1),
                                    builder.getInt64(tuning::kLongestBurst));
  burst_ = builder.CreateSelect(
      builder.CreateICmpULT(progress, builder.getInt64(tuning::kWorthwhileRun)), longer,
      builder.CreateLShr(last_burst_, 2));
  burst_ = builder.CreateBinaryIntrinsic(llvm::Intrinsic::umax, burst_,
                                         builder.getInt64(ShortestBurst(plan_)));
  end_of_burst_ = builder.CreateAdd(iteration, burst_);
  before_burst_ = builder.GetInsertBlock();
}

llvm::Instruction* Resumption::Close(llvm::Instruction& latch) {
  if (!last_burst_) {
    StartInCopy(latch);
    return &latch;
  }
  BasicBlock* header = source_.header;
  const bool peels = scalar_start_ > 1 && IsWorthPeeling(source_);
  const Entrance entrance = peels ? PeelFirstIteration(latch) : PlainEntrance();
  BasicBlock* count_down = BasicBlock::Create(
      header->getContext(), "vplan.burst", header->getParent(), latch.getParent()->getNextNode());
  latch.replaceSuccessorWith(header, count_down);
  for (llvm::PHINode& phi : header->phis()) {
    Value* next = phi.getIncomingValueForBlock(latch.getParent());
    // A `switch` may have had several edges to the header.
    phi.removeIncomingValueIf(
        [&](unsigned i) { return phi.getIncomingBlock(i) == latch.getParent(); });
    phi.addIncoming(next, count_down);
    states_.at(&phi)->addIncoming(next, count_down);
  }

  llvm::IRBuilder<> builder(count_down);
  builder.SetCurrentDebugLocation(latch.getDebugLoc());
  llvm::PHINode* left = llvm::PHINode::Create(builder.getInt64Ty(), 2, "left", header->begin());
  left->addIncoming(burst_, before_burst_);
  left->addIncoming(builder.CreateSub(left, builder.getInt64(1)), count_down);
  auto in_loop = [&](Value* after_plan, uint64_t first) -> Value* {
    if (scalar_start_ == 0) return after_plan;
    llvm::PHINode* phi = llvm::PHINode::Create(builder.getInt64Ty(), 3, "", header->begin());
    phi->addIncoming(after_plan, before_burst_);
    phi->addIncoming(phi, count_down);
    phi->addIncoming(builder.getInt64(first), entrance.from);
    return phi;
  };
  if (scalar_start_ > 0) {
    left->addIncoming(builder.getInt64(scalar_start_ - peels), entrance.from);
    StartInSource(entrance);
  }
  states_.at(header)->addIncoming(in_loop(end_of_burst_, scalar_start_), count_down);
  last_burst_->addIncoming(in_loop(burst_, 0), count_down);
  llvm::Instruction* branch =
      builder.CreateCondBr(builder.CreateIsNull(left->getIncomingValue(1)), start_, header);
  branch->setMetadata(llvm::LLVMContext::MD_loop, latch.getMetadata(llvm::LLVMContext::MD_loop));
  latch.setMetadata(llvm::LLVMContext::MD_loop, nullptr);
  return branch;
}

Resumption::Entrance Resumption::PlainEntrance() const {
  Entrance entrance = {.first = source_.header, .from = source_.preheader};
  for (const llvm::PHINode& phi : source_.header->phis())
    entrance.values[&phi] = states_.at(&phi)->getIncomingValueForBlock(source_.preheader);
  return entrance;
}

Resumption::Entrance Resumption::PeelFirstIteration(const llvm::Instruction& latch) const {
  llvm::ValueToValueMapTy copies;
  CopyBlocks(source_.blocks, *start_, copies);
  // The map follows each phi to the value that replaces it.
  for (const auto [phi, value] : PlainEntrance().values) {
    auto* copy = cast<llvm::PHINode>(copies[phi]);
    copy->replaceAllUsesWith(value);
    copy->eraseFromParent();
  }
  auto copy_of = [&](Value* value) -> Value* {
    Value* copy = copies.lookup(value);
    return copy ? copy : value;
  };
  Entrance entrance = {.first = cast<BasicBlock>(copies[source_.header]),
                       .from = cast<BasicBlock>(copies[latch.getParent()])};
  entrance.from->getTerminator()->replaceSuccessorWith(entrance.first, source_.header);
  entrance.from->getTerminator()->setMetadata(llvm::LLVMContext::MD_loop, nullptr);
  for (const llvm::PHINode& phi : source_.header->phis())
    entrance.values[&phi] = copy_of(phi.getIncomingValueForBlock(latch.getParent()));
  return entrance;
}

void Resumption::StartInSource(const Entrance& entrance) {
  source_.preheader->getTerminator()->replaceSuccessorWith(start_, entrance.first);
  for (llvm::PHINode& phi : source_.header->phis()) {
    if (Value* value = entrance.values.lookup(&phi)) phi.addIncoming(value, entrance.from);
  }
  for (llvm::PHINode& state : start_->phis())
    state.removeIncomingValue(source_.preheader, /*DeletePHIIfEmpty=*/false);
}

void Resumption::StartInCopy(const llvm::Instruction& latch) {
  llvm::ValueToValueMapTy copies;
  CopyBlocks(source_.blocks, *start_, copies);
  auto* header = cast<BasicBlock>(copies[source_.header]);
  auto* last = cast<BasicBlock>(copies[latch.getParent()]);
  BasicBlock* count_down =
      BasicBlock::Create(header->getContext(), "vplan.burst", header->getParent(), start_);
  last->getTerminator()->replaceSuccessorWith(header, count_down);
  last->getTerminator()->setMetadata(llvm::LLVMContext::MD_loop, nullptr);
  source_.preheader->getTerminator()->replaceSuccessorWith(start_, header);
  auto hand_over = [&](const Value* handle, Value* value) {
    states_.at(handle)->setIncomingBlock(0, count_down);
    states_.at(handle)->setIncomingValue(0, value);
  };
  for (const auto [phi, first] : PlainEntrance().values) {
    auto* copy = cast<llvm::PHINode>(copies[phi]);
    Value* next = copy->getIncomingValueForBlock(last);
    copy->removeIncomingValueIf([](unsigned) { return true; }, /*DeletePHIIfEmpty=*/false);
    copy->addIncoming(first, source_.preheader);
    copy->addIncoming(next, count_down);
    hand_over(phi, next);
  }

  llvm::IRBuilder<> builder(count_down);
  builder.SetCurrentDebugLocation(latch.getDebugLoc());
  hand_over(source_.header, builder.getInt64(scalar_start_));
  llvm::PHINode* left = llvm::PHINode::Create(builder.getInt64Ty(), 2, "left", header->begin());
  left->addIncoming(builder.getInt64(scalar_start_), source_.preheader);
  left->addIncoming(builder.CreateSub(left, builder.getInt64(1)), count_down);
  MarkVectorized(
      *builder.CreateCondBr(builder.CreateIsNull(left->getIncomingValue(1)), start_, header),
      latch.getMetadata(llvm::LLVMContext::MD_loop), Product::kFirstBurst);
}

}  // namespace vplan
