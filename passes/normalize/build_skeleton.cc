#include "passes/normalize/build_skeleton.h"

#include "llvm/ADT/SmallPtrSet.h"
#include "llvm/IR/Intrinsics.h"
#include "vplan/ir/clone.h"
#include "vplan/ir/skeleton.h"

namespace vplan {
namespace {

class SkeletonBuilder {
 public:
  SkeletonBuilder(VPlan& plan, VPRegionBlock& source) : plan_(plan), source_(source) {}

  void Run() {
    CarryIndexInPhi();
    AddBlocks();
    LimitLoop();
    VPValue* index = Carry(plan_.GetIndex(0), loop_->canonical_iv());
    VPBuilder::AtStart(loop_->entry()).Create(Opcode::kIterate, {index->def()->operand(0), limit_});
    ResumeScalarLoop();
    if (runs_last_iteration_) AddExit(index);
    source_.loop().kind = LoopKind::kRemainder;
  }

 private:
  VPBuilder At(VPBasicBlock* block) const {
    VPBuilder builder = VPBuilder::AtEnd(block);
    builder.set_origin(source_.loop().origin);
    return builder;
  }

  // A canonical induction variable starts at 0, but the remainder does not.
  void CarryIndexInPhi() {
    if (!source_.canonical_iv()->HasUses()) return;
    VPBuilder header = VPBuilder::AtStart(source_.entry());
    VPLoopPhiRecipe* index = header.LoopPhi(plan_.GetIndex(0));
    source_.canonical_iv()->ReplaceAllUsesWith(index->result());
    index->SetNext(header.Add(index->result(), header.Index(1)));
  }

  void AddBlocks() {
    VPRegionBlock& root = plan_.root();
    entry_ = source_.preheader();
    guards_ = root.AddBasicBlock("guards", entry_);
    check_ = root.AddBasicBlock("main.check", guards_);
    VPBasicBlock* preheader = root.AddBasicBlock("main.ph", check_);
    cloner_.CloneBlocks(&source_, root, preheader);
    loop_ = cloner_.CopyOf(&source_);
    loop_->loop().kind = LoopKind::kVector;
    VPBasicBlock* middle = root.AddBasicBlock("main.mid", loop_);
    done_ = root.AddBasicBlock("main.done", middle);
    tail_ = root.AddBasicBlock("tail", done_);
    scalar_preheader_ = root.AddBasicBlock("scalar.ph", tail_);
    entry_->TransferSuccessors(scalar_preheader_);

    auto branch = [&](VPBasicBlock* from, VPBlock* taken, VPBlock* otherwise) {
      At(from).Create(Opcode::kBranch, plan_.GetBool(true));
      from->AddSuccessor(taken);
      from->AddSuccessor(otherwise);
    };
    branch(entry_, guards_, scalar_preheader_);
    branch(guards_, check_, scalar_preheader_);
    branch(check_, preheader, done_);
    preheader->AddSuccessor(loop_);
    loop_->AddSuccessor(middle);
    middle->AddSuccessor(done_);
    done_->AddSuccessor(tail_);
  }

  // The comparison behind an exit, and its value in the iterations that do not leave.
  static std::pair<VPValue*, bool> TestOf(const VPCountedRecipe& exit) {
    const VPRecipe* negation = DefinedBy(exit.exit(), Opcode::kNot);
    return {negation ? negation->operand(0) : exit.exit(), negation != nullptr};
  }

  // Whether the last iteration works differently. It is then best left to the scalar loop.
  bool SteersBody(const VPCountedRecipe& exit) const {
    return llvm::any_of(TestOf(exit).first->users(), [&](const VPRecipe* user) {
      return user != &exit && user != exit.exit()->def() && loop_->Contains(user) &&
             llvm::any_of(user->results(), std::mem_fn(&VPValue::HasUses));
    });
  }

  // Later passes add exits to a loop that resumes, and only its phis outlive such an exit.
  bool MayLoseLiveOut() const {
    if (!source_.loop().resumes) return false;
    llvm::SmallPtrSet<const VPValue*, 8> carried;
    for (const VPLoopPhiRecipe* phi : source_.LoopPhis()) carried.insert(phi->next());
    return llvm::any_of(*source_.exit_block(), [&](const VPRecipe& recipe) {
      return llvm::any_of(recipe.operands(), [&](const VPValue* value) {
        return source_.Defines(value) && !carried.contains(value);
      });
    });
  }

  void AssumeStays(const VPCountedRecipe& exit) {
    const auto [test, stays_if] = TestOf(exit);
    if (test->DefiningLoop() != loop_) return;
    test->ReplaceUsesIf(plan_.GetBool(stays_if),
                        [&](const VPUse& use) { return loop_->Contains(use.recipe()); });
  }

  void LimitLoop() {
    llvm::SmallVector<VPCountedRecipe*> exits;
    for (VPRecipe* recipe : RecipesIn(*loop_)) {
      auto* exit = dyn_cast<VPCountedRecipe>(recipe);
      if (exit && exit->parent()->EnclosingLoop() == loop_) exits.push_back(exit);
    }
    VPRecipe* latch = loop_->exiting()->terminator();
    runs_last_iteration_ = exits.size() == 1 && latch->operand(0) == exits.front()->result() &&
                           source_.exit_block()->successors().empty() &&
                           !SteersBody(*exits.front()) && !MayLoseLiveOut();

    VPBuilder entry = At(entry_);
    for (VPCountedRecipe* exit : exits) {
      limit_ = limit_ ? entry.Combine(Combiner::kUMin, limit_, exit->count()) : exit->count();
    }
    if (!limit_) limit_ = entry.Index(kNoLimit);
    // If this wraps, the scalar loop does all the work.
    if (runs_last_iteration_) limit_ = entry.Add(limit_, entry.Index(1));
    entry_->terminator()->SetOperand(0, entry.Compare(Predicate::kNe, limit_, entry.Index(0)));

    for (VPCountedRecipe* exit : exits) {
      Skeleton{{check_, loop_, done_}}.Require(exit->valid(), "the loop's counter does not wrap");
      if (!runs_last_iteration_) AssumeStays(*exit);
      exit->ReplaceWith(plan_.GetBool(false));
    }
    VPBuilder end = VPBuilder::Before(latch);
    if (!IsZero(latch->operand(0))) end.Create(Opcode::kExitIf, latch->operand(0));
    end.Create(Opcode::kBranchOnCount, {loop_->canonical_iv(), loop_->vector_trip_count()});
    latch->Erase();
  }

  // Passes a value through the section, and gives what comes out.
  VPValue* PassThrough(VPValue* initial, VPValue* after_loop) {
    return At(done_).Phi({At(check_).Phi(initial), after_loop});
  }

  VPValue* Carry(VPValue* initial, VPValue* in_loop) {
    return PassThrough(initial,
                       At(loop_->exit_block()).Value(Opcode::kResume, in_loop, in_loop->type()));
  }

  void ResumeScalarLoop() {
    for (auto [phi, copy] : llvm::zip(source_.LoopPhis(), loop_->LoopPhis())) {
      VPValue* resumed = Carry(phi->start(), copy->result());
      copy->SetStart(resumed->def()->operand(0));
      phi->SetStart(At(scalar_preheader_).Phi({phi->start(), phi->start(), resumed}));
      final_values_[phi->next()] = resumed;
    }
    if (!runs_last_iteration_) tail_->AddSuccessor(scalar_preheader_);
  }

  void AddExit(VPValue* index) {
    VPBasicBlock* source_exit = source_.exit_block();
    Cloner exit_cloner("vector");
    for (const VPRecipe& recipe : *source_exit) {
      for (VPValue* live_out : recipe.operands()) {
        if (!source_.Defines(live_out)) continue;
        VPValue*& final_value = final_values_[live_out];
        if (!final_value) {
          final_value = PassThrough(plan_.GetPoison(live_out->scalar_type()), cloner_[live_out]);
        }
        exit_cloner.Map(live_out, final_value);
      }
    }
    exit_cloner.CloneBlocks(source_exit, plan_.root(), tail_);
    VPBuilder tail = At(tail_);
    tail.Create(Opcode::kBranch, tail.Compare(Predicate::kEq, index, limit_));
    tail_->AddSuccessor(exit_cloner.CopyOf(source_exit));
    tail_->AddSuccessor(scalar_preheader_);
  }

  VPlan& plan_;
  VPRegionBlock& source_;
  Cloner cloner_{"main"};
  VPBasicBlock* entry_ = nullptr;
  VPBasicBlock* guards_ = nullptr;
  VPBasicBlock* check_ = nullptr;
  VPRegionBlock* loop_ = nullptr;
  VPBasicBlock* done_ = nullptr;
  VPBasicBlock* tail_ = nullptr;
  VPBasicBlock* scalar_preheader_ = nullptr;
  VPValue* limit_ = nullptr;
  bool runs_last_iteration_ = false;
  // What a value of the source loop is after the last iteration.
  llvm::DenseMap<const VPValue*, VPValue*> final_values_;
};

}  // namespace

PassResult BuildSkeleton(VPlan& plan, const PassContext& context) {
  if (!plan.VectorLoops().empty()) return PassResult::Unchanged();
  const auto loops = plan.Loops(LoopKind::kSource);
  if (loops.size() != 1 || loops.front()->preheader() != plan.entry() ||
      !loops.front()->exiting()->terminator()->Is(Opcode::kLoopUntil)) {
    return Refusal{"the plan is not one loop after its entry block"};
  }
  SkeletonBuilder(plan, *loops.front()).Run();
  return PassResult::Changed();
}

}  // namespace vplan
