#include "vplan/codegen/blocks.h"

#include <map>

#include "llvm/ADT/SmallPtrSet.h"
#include "vplan/codegen/families.h"
#include "vplan/codegen/loop_metadata.h"
#include "vplan/codegen/replicate_regions.h"
#include "vplan/codegen/tally.h"
#include "vplan/codegen/undo_log.h"
#include "vplan/codegen/weights.h"
#include "vplan/codegen/workarounds.h"
#include "vplan/ir/skeleton.h"

namespace vplan {
namespace {

using llvm::BasicBlock;
using llvm::Value;

// A loop while it is being emitted, and afterwards for its `resume` recipes.
struct LoopState {
  const VPRegionBlock& region;
  BasicBlock* header = nullptr;
  BasicBlock* latch = nullptr;
  llvm::SmallVector<std::pair<BasicBlock*, const VPRecipe*>> early_exits;
  Value* step = nullptr;
  Value* next_index = nullptr;
  std::optional<UndoLog> undo_log;
};

// The remainder loop and the blocks after it, if no other path joins them.
llvm::SmallPtrSet<const VPBlock*, 8> ReusableBlocks(const VPlan& plan) {
  const auto remainders = plan.Loops(LoopKind::kRemainder);
  if (remainders.size() != 1) return {};
  llvm::SmallPtrSet<const VPBlock*, 8> reused = {remainders.front()};
  auto is_reused = [&](const VPBlock* block) { return reused.contains(block); };
  for (const VPBlock* block : plan.root().blocks()) {
    if (llvm::none_of(block->predecessors(), is_reused)) continue;
    if (!llvm::all_of(block->predecessors(), is_reused)) return {};
    reused.insert(block);
  }
  return reused;
}

class BlockEmitter {
 public:
  explicit BlockEmitter(Emitter& emitter) : emitter_(emitter), builder_(emitter.builder()) {}

  void Run() {
    const VPlan& plan = emitter_.plan();
    if (emitter_.host().HasRemainder()) reused_ = ReusableBlocks(plan);
    for (const VPRegionBlock* loop : LoopsIn(plan.root())) {
      if (!loop->EnclosingLoop()) emitter_.MoveTo(loop->loop().origin);
      if (loop->vf()->HasUses()) emitter_.Set(loop->vf(), Count(loop->loop().vf));
      if (loop->vf_times_uf()->HasUses()) {
        emitter_.Set(loop->vf_times_uf(), Count(loop->loop().lanes()));
      }
    }
    EmitRegion(plan.root());
  }

 private:
  Value* Count(llvm::ElementCount count) {
    return builder_.CreateElementCount(builder_.getInt64Ty(), count);
  }

  BasicBlock* StartOf(const VPBlock* block) {
    BasicBlock*& start = starts_[block];
    if (!start) start = emitter_.NewBlock(block->name());
    return start;
  }

  // Where the builder's block, in which `from` ends, must jump to reach `to`.
  BasicBlock* Edge(const VPBlock* from, const VPBlock* to) {
    ends_[from] = builder_.GetInsertBlock();
    return StartOf(to);
  }

  // The first block goes on in the builder's block.
  void EmitRegion(const VPRegionBlock& region) {
    for (const VPBlock* block : region.blocks()) {
      const bool is_loop = block->kind() == VPBlock::Kind::kLoop;
      if (reused_.contains(block) && !is_loop) continue;
      if (block != region.entry()) emitter_.Enter(StartOf(block));
      if (const auto* basic = dyn_cast<VPBasicBlock>(block)) {
        EmitBasicBlock(*basic);
      } else if (is_loop) {
        EmitLoop(*cast<VPRegionBlock>(block));
      } else {
        EmitReplicateRegion(emitter_, *cast<VPRegionBlock>(block));
        FallThrough(*block);
      }
    }
  }

  void FallThrough(const VPBlock& block) {
    builder_.CreateBr(Edge(&block, block.successors().front()));
  }

  void EmitBasicBlock(const VPBasicBlock& block) {
    for (const VPRecipe& recipe : block) {
      emitter_.MoveTo(recipe.origin());
      if (recipe.Is(Opcode::kPhi)) {
        EmitPhi(recipe);
      } else if (recipe.Is(Opcode::kResume)) {
        EmitResume(recipe);
      } else if (recipe.Is(Opcode::kExitIf)) {
        EmitExitIf(recipe);
      } else if (recipe.Has(kTerminator)) {
        EmitTerminator(recipe);
      } else if (!recipe.Has(kPinned) && !IsEmittedWithRegion(recipe)) {
        if (recipe.MayWrite()) RecordStore(cast<VPMemoryRecipe>(recipe));
        EmitRecipe(emitter_, recipe);
        if (recipe.Is(Opcode::kGuard))
          emitter_.host().AfterGuard(recipe, emitter_.Get(recipe.result()), builder_);
      }
    }
    if (!block.terminator()) FallThrough(block);
  }

  void EmitPhi(const VPRecipe& recipe) {
    const llvm::ArrayRef<VPBlock*> predecessors = recipe.parent()->predecessors();
    // A loop may have several ways into the block after it.
    if (predecessors.size() == 1) {
      return emitter_.Set(recipe.result(), emitter_.Get(recipe.operand(0)));
    }
    llvm::PHINode* phi = builder_.CreatePHI(Emitter::TypeOf(recipe.result()), predecessors.size());
    for (const auto [operand, from] : llvm::zip(recipe.operands(), predecessors)) {
      phi->addIncoming(emitter_.Get(operand), ends_.at(from));
    }
    emitter_.Set(recipe.result(), phi);
  }

  void EmitTerminator(const VPRecipe& recipe) {
    const VPBlock* block = recipe.parent();
    const Values in = emitter_.Get(recipe.operands());
    if (recipe.Is(Opcode::kLeave))
      return emitter_.host().Leave(recipe.Get(Attr::kExit), in, builder_);
    if (recipe.Is(Opcode::kLoopUntil) || recipe.Is(Opcode::kBranchOnCount)) {
      return EmitLatch(StateOf(block->parent()), recipe);
    }
    llvm::SmallVector<BasicBlock*> targets;
    for (const VPBlock* successor : block->successors()) targets.push_back(Edge(block, successor));
    if (recipe.Is(Opcode::kSwitch)) {
      llvm::SwitchInst* choice = builder_.CreateSwitch(in[0], targets[0], in.size() - 1);
      for (const auto [value, target] : llvm::drop_begin(llvm::zip(in, targets))) {
        choice->addCase(cast<llvm::ConstantInt>(value), target);
      }
      return;
    }
    llvm::BranchInst* branch =
        builder_.CreateCondBr(in[0], targets[0], targets[1], WeightsOfBranch(recipe));
    if (recipe.note() == kRowTest)
      branch->setMetadata(kRowTest, llvm::MDNode::get(branch->getContext(), {}));
  }

  LoopState& StateOf(const VPRegionBlock* loop) { return loops_.at(loop); }

  Value* VectorTripCount(const VPRegionBlock& loop) {
    Value* lanes = Count(loop.loop().lanes());
    Value* start = emitter_.Get(loop.iterate()->start());
    Value* count = builder_.CreateSub(emitter_.Get(loop.iterate()->limit()), start);
    if (loop.loop().folded) {
      count = builder_.CreateAdd(count, builder_.CreateSub(lanes, builder_.getInt64(1)));
    }
    return builder_.CreateAdd(start, builder_.CreateSub(count, builder_.CreateURem(count, lanes)));
  }

  void EmitLoop(const VPRegionBlock& loop) {
    emitter_.MoveTo(loop.loop().origin);
    const llvm::SmallVector<VPLoopPhiRecipe*> phis = loop.LoopPhis();
    Values starts;
    for (const VPLoopPhiRecipe* phi : phis) starts.push_back(emitter_.Get(phi->start()));
    if (reused_.contains(&loop)) return emitter_.host().EnterRemainder(loop, starts, builder_);

    LoopState& state = loops_.emplace(&loop, LoopState{loop}).first->second;
    if (loop.vector_trip_count()->HasUses()) {
      emitter_.Set(loop.vector_trip_count(), VectorTripCount(loop));
    }
    if (loop.canonical_iv()->HasUses()) {
      state.step = loop.loop().widened ? Count(loop.loop().lanes()) : builder_.getInt64(1);
    }
    state.header = emitter_.NewBlock(loop.entry()->name());
    BasicBlock* preheader = builder_.CreateBr(state.header)->getParent();
    emitter_.Enter(state.header);
    auto open = [&](const VPValue* value, Value* start) {
      llvm::PHINode* phi = builder_.CreatePHI(start->getType(), 2, value->def() ? "" : "index");
      phi->addIncoming(start, preheader);
      emitter_.Set(value, phi);
    };
    if (state.step) {
      open(loop.canonical_iv(),
           loop.iterate() ? emitter_.Get(loop.iterate()->start()) : builder_.getInt64(0));
    }
    for (const auto [phi, start] : llvm::zip(phis, starts)) open(phi->result(), start);
    if (UndoLog::IsNeeded(loop)) state.undo_log.emplace(emitter_);
    EmitRegion(loop);
  }

  void EmitLatch(LoopState& state, const VPRecipe& terminator) {
    const VPRegionBlock& loop = state.region;
    if (state.undo_log) state.undo_log->Keep();
    if (Tally* tally = emitter_.host().tally(); tally && loop.loop().kind == LoopKind::kVector)
      tally->CountIterations(llvm::StringRef(loop.name()).split('.').first,
                             Count(loop.loop().lanes()), builder_);
    state.latch = builder_.GetInsertBlock();
    auto close = [&](const VPValue* phi, Value* next) {
      cast<llvm::PHINode>(emitter_.Get(phi))->addIncoming(next, state.latch);
    };
    if (state.step) {
      state.next_index =
          builder_.CreateAdd(emitter_.Get(loop.canonical_iv()), state.step, "index.next");
      close(loop.canonical_iv(), state.next_index);
    }
    for (const VPLoopPhiRecipe* phi : loop.LoopPhis())
      close(phi->result(), emitter_.Get(phi->next()));
    Value* last = emitter_.Get(terminator.operands().back());
    Value* done = terminator.Is(Opcode::kBranchOnCount)
                      ? builder_.CreateICmpEQ(state.next_index, last)
                      : last;
    MarkLatch(*builder_.CreateCondBr(done, Edge(&loop, loop.exit_block()), state.header), loop);
  }

  void MarkLatch(llvm::BranchInst& latch, const VPRegionBlock& loop) {
    const LoopAttributes& attributes = loop.loop();
    const llvm::Instruction* source = emitter_.host().SourceOf(attributes.origin);
    llvm::MDNode* id = source ? source->getMetadata(llvm::LLVMContext::MD_loop) : nullptr;
    const VPRegionBlock* outermost = &loop;
    while (outermost->EnclosingLoop()) outermost = outermost->EnclosingLoop();
    switch (outermost->loop().kind) {
      case LoopKind::kSource:
        latch.setMetadata(llvm::LLVMContext::MD_loop, id);
        break;
      case LoopKind::kVector:
        MarkVectorized(latch, id, Product::kVectorLoop);
        break;
      case LoopKind::kRemainder:
        MarkVectorized(latch, id, Product::kRemainderLoop);
        break;
    }
    if (!attributes.usual_trips.empty() ||
        (source && source->hasMetadata(llvm::LLVMContext::MD_prof)))
      latch.setMetadata(llvm::LLVMContext::MD_prof, WeightsOfLatch(loop));
  }

  void RecordStore(const VPMemoryRecipe& store) {
    for (const VPRegionBlock* loop = store.parent()->EnclosingLoop(); loop;
         loop = loop->EnclosingLoop()) {
      if (std::optional<UndoLog>& log = StateOf(loop).undo_log) log->Record(store);
    }
  }

  void EmitExitIf(const VPRecipe& recipe) {
    LoopState& state = StateOf(recipe.parent()->EnclosingLoop());
    BasicBlock* exit = StartOf(state.region.exit_block());
    BasicBlock* leave = state.undo_log ? emitter_.NewBlock("undo") : exit;
    BasicBlock* stay = emitter_.NewBlock(recipe.parent()->name() + ".stay");
    builder_.CreateCondBr(emitter_.Get(recipe.operand(0)), leave, stay,
                          WeightsOfExit(state.region));
    if (state.undo_log) {
      emitter_.Enter(leave);
      state.undo_log->Undo();
      builder_.CreateBr(exit);
    }
    state.early_exits.emplace_back(builder_.GetInsertBlock(), &recipe);
    emitter_.Enter(stay);
  }

  void EmitResume(const VPRecipe& recipe) {
    const LoopState& state = StateOf(cast<VPRegionBlock>(recipe.parent()->predecessors().front()));
    auto* current = cast<llvm::PHINode>(emitter_.Get(recipe.operand(0)));
    BasicBlock* exit = StartOf(recipe.parent());
    llvm::PHINode* phi = llvm::PHINode::Create(current->getType(), 2, "", exit->begin());
    for (const auto& [from, exit_if] : state.early_exits) {
      const bool sets_it = exit_if->num_operands() == 3 && exit_if->operand(1) == recipe.operand(0);
      phi->addIncoming(sets_it ? emitter_.Get(exit_if->operand(2)) : current, from);
    }
    phi->addIncoming(current->getIncomingValueForBlock(state.latch), state.latch);
    emitter_.Set(recipe.result(), phi);
  }

  Emitter& emitter_;
  llvm::IRBuilderBase& builder_;
  llvm::SmallPtrSet<const VPBlock*, 8> reused_;
  llvm::DenseMap<const VPBlock*, BasicBlock*> starts_;
  llvm::DenseMap<const VPBlock*, BasicBlock*> ends_;
  std::map<const VPRegionBlock*, LoopState> loops_;
};

}  // namespace

void EmitBlocks(Emitter& emitter) {
  BlockEmitter(emitter).Run();
  AvoidBackendBugs(emitter);
}

}  // namespace vplan
