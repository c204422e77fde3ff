#include "llvm/ADT/SetVector.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "vplan/codegen/blocks.h"
#include "vplan/codegen/codegen.h"
#include "vplan/codegen/loop_metadata.h"

namespace vplan {
namespace {

using llvm::BasicBlock;
using llvm::Value;

Value* Behind(const void* handle) { return const_cast<Value*>(static_cast<const Value*>(handle)); }

class SourceHost final : public Host {
 public:
  explicit SourceHost(const SourceLoop& source) : source_(source) {}

  bool source_is_used() const { return source_is_used_; }

  Value* Resolve(const LiveIn& live_in) override {
    Value* value = Behind(live_in.handle);
    auto* header = dyn_cast_or_null<BasicBlock>(value);
    return header ? IterationOf(header) : value;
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

  bool HasRemainder() const override { return true; }

  void EnterRemainder(const VPRegionBlock& loop, llvm::ArrayRef<Value*> starts,
                      llvm::IRBuilderBase& builder) override {
    source_is_used_ = true;
    for (const auto [phi, start] : llvm::zip_equal(loop.LoopPhis(), starts)) {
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
    const bool has_guards = llvm::any_of(
        RecipesIn(plan.root()), [](const VPRecipe* recipe) { return recipe->Is(Opcode::kGuard); });
    for (llvm::Instruction* latch : remainder_latches_) {
      MarkVectorized(*latch, latch->getMetadata(llvm::LLVMContext::MD_loop),
                     has_guards ? Product::kFallbackLoop : Product::kRemainderLoop);
    }
  }

 private:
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
  bool source_is_used_ = false;
  llvm::SmallVector<llvm::Instruction*> remainder_latches_;
  llvm::DenseMap<const BasicBlock*, llvm::PHINode*> iterations_;
};

// A plan has no lifetime markers, so its code would touch these variables while they count as dead.
// Without any marker they live as long as the function.
void ExtendLifetimes(const SourceLoop& source) {
  llvm::SetVector<Value*> variables;
  for (BasicBlock* block : source.blocks) {
    for (llvm::Instruction& instruction : *block) {
      if (instruction.isLifetimeStartOrEnd() && isa<llvm::AllocaInst>(instruction.getOperand(0))) {
        variables.insert(instruction.getOperand(0));
      }
    }
  }
  for (Value* variable : variables) {
    for (llvm::User* user : llvm::make_early_inc_range(variable->users())) {
      if (auto* marker = dyn_cast<llvm::LifetimeIntrinsic>(user)) marker->eraseFromParent();
    }
  }
}

void DeleteSource(const SourceLoop& source) {
  // The plans of later loops may refer to the phis after this one.
  llvm::detachDeadBlocks(source.blocks, nullptr, /*KeepOneInputPHIs=*/true);
  for (BasicBlock* block : source.blocks) {
    if (block->use_empty()) block->eraseFromParent();
  }
}

}  // namespace

void EmitInPlace(const VPlan& plan, const SourceLoop& source, const EmitOptions& options) {
  ExtendLifetimes(source);
  SourceHost host(source);
  BasicBlock* start =
      BasicBlock::Create(plan.context(), "vplan." + plan.entry()->name(),
                         source.header->getParent(), source.preheader->getNextNode());
  source.preheader->getTerminator()->replaceSuccessorWith(source.header, start);
  // MemorySanitizer knows too little of the target's intrinsics, and of `vector.compress`, to tell
  // the lanes that are used from the others.
  const bool is_tracked = start->getParent()->hasFnAttribute(llvm::Attribute::SanitizeMemory);
  Emitter emitter(plan, host, start, options.portable || is_tracked);
  EmitBlocks(emitter);
  host.MarkRemainder(plan);
  if (!host.source_is_used()) DeleteSource(source);
}

}  // namespace vplan
