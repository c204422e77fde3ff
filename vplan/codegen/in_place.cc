#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "vplan/codegen/blocks.h"
#include "vplan/codegen/codegen.h"
#include "vplan/codegen/loop_metadata.h"
#include "vplan/codegen/resumption.h"
#include "vplan/codegen/source.h"
#include "vplan/codegen/tally.h"
#include "vplan/codegen/weights.h"
#include "vplan/ir/skeleton.h"
#include "vplan/target/tuning.h"

namespace vplan {
namespace {

using llvm::BasicBlock;
using llvm::Value;

class SourceHost final : public Host {
 public:
  SourceHost(const VPlan& plan, const SourceLoop& source, BasicBlock* start,
             const EmitOptions& options)
      : source_(source), start_(start), options_(options) {
    const VPRegionBlock* scalar = ScalarLoopOf(plan);
    if (scalar && scalar->loop().resumes) resumption_.emplace(plan, source, start);
  }

  bool source_is_used() const { return source_is_used_; }

  Value* Resolve(const LiveIn& live_in) override {
    Value* value = Behind(live_in.handle);
    if (Value* state = resumption_ ? resumption_->Resolve(value) : nullptr) return state;
    if (auto* header = dyn_cast_or_null<BasicBlock>(value)) return IterationOf(header);
    return value && value->getType()->isVectorTy() ? BitsOfPair(value, live_in.type) : value;
  }

  const llvm::Instruction* SourceOf(const Origin& origin) const override {
    return llvm::cast_or_null<llvm::Instruction>(Behind(origin.handle));
  }

  void Leave(int64_t exit, llvm::ArrayRef<Value*> live_outs,
             llvm::IRBuilderBase& builder) override {
    for (const auto [phi, value] : llvm::zip_equal(source_.exits[exit].live_outs, live_outs)) {
      phi->addIncoming(value, builder.GetInsertBlock());
    }
    builder.CreateBr(source_.exits[exit].block);
  }

  Tally* tally() override { return tally_ ? &*tally_ : nullptr; }

  void AfterGuard(const VPRecipe& guard, Value* holds, llvm::IRBuilderBase& builder) override {
    if (tally_) tally_->CountGuard(guard.note(), holds, builder);
    if (options_.on_guard) options_.on_guard(guard, holds);
  }

  void StartCounting(const VPlan& plan) {
    llvm::IRBuilder<> builder(source_.preheader->getTerminator());
    tally_.emplace(plan, *start_->getModule());
    tally_->CountRun(builder);
    start_->getParent()->setMemoryEffects(llvm::MemoryEffects::unknown());
  }

  void FinishCounting() {
    llvm::IRBuilder<> builder(source_.header, source_.header->getFirstInsertionPt());
    tally_->CountIterations("scalar", builder.getInt64(1), builder);
    tally_->Finish();
  }

  bool HasRemainder() const override { return true; }

  void EnterRemainder(const VPRegionBlock& loop, llvm::ArrayRef<Value*> starts,
                      llvm::IRBuilderBase& builder) override {
    source_is_used_ = true;
    if (resumption_) resumption_->StartBurst(starts.consume_back(), builder);
    for (const auto [phi, start] : llvm::zip(loop.LoopPhis(), starts)) {
      cast<llvm::PHINode>(Behind(phi->origin().handle))
          ->setIncomingValueForBlock(source_.preheader, start);
    }
    source_.header->replacePhiUsesWith(source_.preheader, builder.GetInsertBlock());
    builder.CreateBr(source_.header);
    for (const VPRegionBlock* level : LoopsIn(loop)) {
      remainder_latches_.push_back(cast<llvm::Instruction>(Behind(level->loop().origin.handle)));
    }
  }

  // This comes last, since the new loops start from the source's metadata.
  void MarkRemainder(const VPlan& plan) {
    // The scalar loop runs long only if a guard fails. Unrolling it for that repays its size if the
    // guard is a guess, or if the function is there for this loop alone and the loop is tiny.
    size_t size = 0;
    for (const BasicBlock* block : source_.blocks) size += block->sizeWithoutDebug();
    const bool may_run_long = llvm::any_of(GuardsOf(plan), [&](const VPRecipe* guard) {
      return IsGuess(guard) || (plan.info().hints.rivals == 0 && size <= tuning::kTinyLoop);
    });
    if (!resumption_ && !remainder_latches_.empty())
      WeighRemainder(*remainder_latches_.front(), *source_.header, plan);
    for (llvm::Instruction* latch : remainder_latches_) {
      if (resumption_ && latch == remainder_latches_.front()) latch = resumption_->Close(*latch);
      MarkVectorized(
          *latch, latch->getMetadata(llvm::LLVMContext::MD_loop),
          may_run_long && !resumption_ ? Product::kFallbackLoop : Product::kRemainderLoop);
    }
  }

 private:
  // Poison in one half must not spread to the other.
  Value* BitsOfPair(Value* pair, llvm::Type* type) const {
    llvm::IRBuilder<> builder(start_, start_->getFirstNonPHIIt());
    return builder.CreateBitCast(builder.CreateFreeze(pair), type);
  }

  Value* IterationOf(BasicBlock* header) {
    llvm::PHINode*& count = iterations_[header];
    if (count) return count;
    llvm::IRBuilder<> builder(header, header->getFirstNonPHIIt());
    count = builder.CreatePHI(builder.getInt64Ty(), 2, "iteration");
    builder.SetInsertPoint(header, header->getFirstInsertionPt());
    Value* next = builder.CreateAdd(count, builder.getInt64(1));
    for (BasicBlock* from : llvm::predecessors(header)) {
      const bool enters =
          llvm::any_of(source_.enclosing_entries, [&](const SourceLoop::Entry& entry) {
            return entry.from == from && entry.header == header;
          });
      count->addIncoming(enters ? builder.getInt64(0) : next, from);
    }
    return count;
  }

  const SourceLoop& source_;
  BasicBlock* start_;
  const EmitOptions& options_;
  std::optional<Resumption> resumption_;
  std::optional<Tally> tally_;
  bool source_is_used_ = false;
  llvm::SmallVector<llvm::Instruction*> remainder_latches_;
  llvm::DenseMap<const BasicBlock*, llvm::PHINode*> iterations_;
};

void DeleteSource(const SourceLoop& source) {
  // The plans of later loops may refer to the phis after this one.
  llvm::detachDeadBlocks(source.blocks, nullptr, /*KeepOneInputPHIs=*/true);
  for (BasicBlock* block : source.blocks) {
    if (block->use_empty()) block->eraseFromParent();
  }
}

}  // namespace

void EmitInPlace(const VPlan& plan, const SourceLoop& source, const EmitOptions& options) {
  ExtendLifetimes(source.blocks);

  BasicBlock* start =
      BasicBlock::Create(plan.context(), "vplan." + plan.entry()->name(),
                         source.header->getParent(), source.preheader->getNextNode());
  source.preheader->getTerminator()->replaceSuccessorWith(source.header, start);
  SourceHost host(plan, source, start, options);
  if (options.count) host.StartCounting(plan);
  Emitter emitter(plan, host, start, options.portable || NeedsPortableCode(*start->getParent()));
  EmitBlocks(emitter);
  if (options.count) host.FinishCounting();
  host.MarkRemainder(plan);
  if (!host.source_is_used()) DeleteSource(source);
}

}  // namespace vplan
