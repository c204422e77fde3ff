#include "driver/llvm/block_vectorizer.h"

#include "driver/common/loop_position.h"
#include "driver/llvm/slp_rival.h"
#include "driver/planner/block_planner.h"
#include "driver/planner/function_target.h"
#include "driver/planner/nest_planner.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/ValueHandle.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/LoopUtils.h"
#include "llvm/Transforms/Utils/UnrollLoop.h"
#include "vplan/codegen/codegen.h"
#include "vplan/frontend/blocks.h"
#include "vplan/frontend/frontend.h"
#include "vplan/frontend/platform.h"
#include "vplan/target/tuning.h"

namespace vplan {
namespace {

// Each block that is emitted has the function's analyses computed again. This bounds the basic
// blocks that they visit in all.
constexpr uint64_t kMaxReanalysis = 1'000'000;

// A smaller block that stays scalar gets no remark: most functions have one.
constexpr size_t kFewestToExplain = 100;

// Where a reader would say that it starts: at its first loop or store, or else at its first load.
const llvm::Instruction& FirstOf(const SourceBlock& block) {
  const llvm::Instruction* first = nullptr;
  for (const llvm::Instruction* each : block.instructions) {
    if (!each->getDebugLoc() || each->getDebugLoc().getLine() == 0) continue;
    if (isa<llvm::StoreInst>(each)) return *each;
    if (!first && isa<llvm::LoadInst>(each)) first = each;
  }
  return first ? *first : *block.begin;
}

size_t SizeOf(const llvm::Loop& loop) {
  size_t instructions = 0;
  for (const llvm::BasicBlock* block : loop.blocks()) instructions += block->size();
  return instructions;
}

// A block with a plan, and what the plan is to replace; or why it has none.
struct Choice {
  std::unique_ptr<VPlan> imported;
  Decision decision;
  std::optional<SourceLoop> loop;  // If the block is the body of a loop, and the plan has the loop.
  bool is_left_to_slp = false;

  double cycles() const { return decision.candidates[decision.chosen].cost.total; }
};

class BlockVectorizer {
 public:
  BlockVectorizer(llvm::Function& function, llvm::FunctionAnalysisManager& analyses,
                  const Setup& setup, const Pipeline& loop_pipeline, AnnounceBlock announce)
      : function_(function),
        analyses_(analyses),
        setup_(setup),
        options_(PlannerOptionsOf(setup.options)),
        loop_pipeline_(loop_pipeline),
        pipeline_(EnabledBlockPasses(setup)),
        announce_(announce) {}

  bool Run() {
    std::vector<llvm::WeakVH> blocks;
    for (llvm::BasicBlock* block : llvm::ReversePostOrderTraversal(&function_))
      blocks.emplace_back(block);
    for (const llvm::WeakVH& handle : blocks) {
      auto* block = llvm::cast_or_null<llvm::BasicBlock>(handle);
      if (!block || done_.contains(handle) || !IsOpen(*block)) continue;
      llvm::Instruction* next = &*block->getFirstNonPHIIt();
      // Splitting the entry block must leave the variables in it.
      for (llvm::Instruction& each : *block) {
        if (isa<llvm::AllocaInst>(each)) next = each.getNextNode();
      }
      while (next && changes_ * blocks.size() < kMaxReanalysis) next = VisitFrom(*next);
    }
    return changes_ > 0;
  }

 private:
  llvm::LoopInfo& loops() { return analyses_.getResult<llvm::LoopAnalysis>(function_); }

  const Target& target() {
    if (!target_) target_.emplace(function_, analyses_, PlanInfoOf(function_));
    return target_->target();
  }

  // What a pragma says of a loop is for the loop's own plan.
  bool IsOpen(const llvm::BasicBlock& block) {
    for (const llvm::Loop* loop = loops().getLoopFor(&block); loop; loop = loop->getParentLoop()) {
      const LoopPragmas pragmas = ReadPragmas(*loop);
      if (pragmas.vectorized || pragmas.disabled || pragmas.hints.forced ||
          setup_.options.force_outer)
        return false;
    }
    return true;
  }

  // Returns where the next block may begin, or null at the end of a basic block.
  llvm::Instruction* VisitFrom(llvm::Instruction& begin) {
    SourceBlock block;
    const bool was_tried = tried_.contains(begin.getParent());
    if (!was_tried) block = FindBlock(begin, Reach::kAcrossBranches, analyses_);
    Choice choice = was_tried ? Choice() : Choose(block);
    // The parts of a block may gain where the whole does not.
    if (was_tried || (!choice.decision.plan && block.pieces.size() > 1)) {
      for (const SourceBlock::Piece& piece : llvm::ArrayRef(block.pieces).drop_back(!was_tried)) {
        if (!piece.trips) tried_.insert(piece.block);
      }
      block = FindBlock(begin, Reach::kOneBasicBlock, analyses_);
      choice = Choose(block);
    }
    llvm::Instruction* end = block.end;
    if (!choice.decision.plan) {
      Explain(block, choice);
      return end->getNextNode();
    }
    if (llvm::Loop* around = LoopThatMayCarry(block, choice)) {
      llvm::BasicBlock* header = around->getHeader();
      Flatten(*around);
      return &*header->getFirstNonPHIIt();
    }
    const bool replaces_loop = choice.loop.has_value();
    for (const llvm::Instruction* instruction : block.instructions)
      done_.insert(instruction->getParent());
    if (!Emit(block, std::move(choice))) return end->getNextNode();
    // The block may have ended only for its size.
    return replaces_loop ? nullptr : end;
  }

  Choice Choose(const SourceBlock& block) {
    if (!HasLikeAccesses(block)) return {};
    llvm::Loop* around = loops().getLoopFor(block.begin->getParent());
    Choice choice = around ? PlanWithLoop(block, *around) : Choice();
    if (!choice.decision.plan) choice = Plan(ImportBlock(block, analyses_));
    if (!choice.decision.plan) return choice;
    if (LlvmDoesAsWell(block, choice)) return {.is_left_to_slp = true};
    return LoopsDoBetter(block, around, choice) ? Choice() : std::move(choice);
  }

  bool CarriesData(llvm::Loop& loop) {
    auto& evolution = analyses_.getResult<llvm::ScalarEvolutionAnalysis>(function_);
    return llvm::any_of(loop.getHeader()->phis(), [&](llvm::PHINode& phi) {
      return !evolution.isSCEVable(phi.getType()) ||
             !evolution.hasComputableLoopEvolution(evolution.getSCEV(&phi), &loop);
    });
  }

  // The loop whose whole body is `block`, if only the short loops in that keep its sums from being
  // carried in vectors. Those loops would go in any case.
  llvm::Loop* LoopThatMayCarry(const SourceBlock& block, const Choice& choice) {
    llvm::Loop* loop = loops().getLoopFor(block.begin->getParent());
    if (!loop || loop->isInnermost() || block.begin != &*loop->getHeader()->getFirstNonPHIIt() ||
        !loop->getLoopLatch() || block.end != loop->getLoopLatch()->getTerminator())
      return nullptr;
    auto forks = [&](llvm::BasicBlock* part) {
      return !part->getSingleSuccessor() && !loops().getLoopFor(part)->isLoopLatch(part);
    };
    auto reduces = [](const VPRecipe* recipe) { return recipe->Is(Opcode::kReduce); };
    return choice.decision.guards.empty() && llvm::none_of(loop->blocks(), forks) &&
                   llvm::any_of(RecipesIn(choice.decision.plan->root()), reduces) &&
                   CarriesData(*loop)
               ? loop
               : nullptr;
  }

  // Unrolls the loops in `loop`, which is left with one basic block.
  void Flatten(llvm::Loop& loop) {
    auto& evolution = analyses_.getResult<llvm::ScalarEvolutionAnalysis>(function_);
    auto& dominators = analyses_.getResult<llvm::DominatorTreeAnalysis>(function_);
    llvm::formLCSSARecursively(loop, dominators, &loops(), &evolution);
    const auto nest = loop.getLoopsInPreorder();
    for (llvm::Loop* inner : llvm::reverse(llvm::drop_begin(nest))) {
      llvm::UnrollLoopOptions whole{};
      whole.Count = evolution.getSmallConstantTripCount(inner);
      llvm::UnrollLoop(inner, whole, &loops(), &evolution, &dominators,
                       &analyses_.getResult<llvm::AssumptionAnalysis>(function_),
                       &analyses_.getResult<llvm::TargetIRAnalysis>(function_), nullptr,
                       /*PreserveLCSSA=*/true);
    }
    for (llvm::BasicBlock* part : llvm::to_vector(llvm::drop_begin(loop.blocks())))
      llvm::MergeBlockIntoPredecessor(part);
    Changed();
  }

  void Changed() {
    target_.reset();
    tried_.clear();
    analyses_.invalidate(function_, llvm::PreservedAnalyses::none());
    ++changes_;
  }

  // Only a plan that has the loop can carry vectors from one iteration to the next.
  Choice PlanWithLoop(const SourceBlock& block, llvm::Loop& loop) {
    if (loop.getNumBlocks() > 1 || 2 * block.instructions.size() < loop.getHeader()->size() ||
        !CarriesData(loop))
      return {};
    auto result = ImportLoop(loop, analyses_);
    auto* imported = std::get_if<ImportedLoop>(&result);
    if (!imported) return {};
    Choice choice = Plan(std::move(imported->plan));
    choice.loop = std::move(imported->source);
    auto is_carried = [](const VPRecipe* recipe) {
      return recipe->Has(kPhi) && recipe->form() == Form::kVector;
    };
    const VPlan* plan = choice.decision.plan.get();
    return plan && llvm::any_of(RecipesIn(plan->root()), is_carried) ? std::move(choice) : Choice();
  }

  bool LlvmDoesAsWell(const SourceBlock& block, const Choice& choice) {
    return !options_.force && !options_.force_vf && !choice.loop && block.pieces.size() == 1 &&
           choice.decision.guards.empty() &&
           SlpDoesAsWell(*choice.imported, *choice.decision.plan, function_, analyses_,
                         target().machine().vector_bits);
  }

  Choice Plan(std::unique_ptr<VPlan> imported) {
    Decision decision = PlanBlock(*imported, target(), pipeline_, options_, nullptr);
    return {std::move(imported), std::move(decision)};
  }

  // The cycles of an iteration as the planner for loops would leave it, and whether in vectors.
  std::pair<double, bool> PriceAsLoop(llvm::Loop& loop) {
    auto result = ImportLoop(loop, analyses_, {.declare_simd = setup_.options.declare_simd});
    const auto* imported = std::get_if<ImportedLoop>(&result);
    if (!imported) return {std::numeric_limits<double>::infinity(), false};
    const Decision decision =
        PlanLoop(*imported->plan, target(), loop_pipeline_, options_, nullptr);
    return {decision.scalar.total / (decision.plan ? decision.gain() : 1),
            decision.plan != nullptr};
  }

  bool LoopsDoBetter(const SourceBlock& block, llvm::Loop* around, const Choice& choice) {
    const bool is_forced = options_.force || options_.force_vf;
    auto cycles_of = [&](size_t instructions) {
      return static_cast<double>(instructions) / target().machine().issue_width;
    };
    // First the loops in the block, each by itself.
    double cycles = cycles_of(block.instructions.size());
    bool has_vectors = false;
    size_t inner_loops = 0;
    for (const SourceBlock::Piece& piece : block.pieces) {
      if (!piece.trips) continue;
      ++inner_loops;
      llvm::Loop& loop = *loops().getLoopFor(piece.block);
      const auto [iteration, is_vectorized] = PriceAsLoop(loop);
      cycles += piece.trips * iteration - cycles_of(SizeOf(loop));
      has_vectors |= is_vectorized;
    }
    if (has_vectors && (is_forced || cycles < choice.cycles())) return true;
    if (!around || around->getSubLoops().size() != inner_loops) return false;

    const auto [iteration, is_vectorized] = PriceAsLoop(*around);
    const double rest = choice.loop ? 0 : cycles_of(SizeOf(*around) - block.instructions.size());
    return is_vectorized && (is_forced || iteration < choice.cycles() + rest);
  }

  LoopAttempt AttemptAt(const SourceBlock& block) {
    const llvm::Instruction& first = FirstOf(block);
    LoopPosition position = {.function = function_.getName().str(),
                             .header = block.begin->getParent()->getName().str(),
                             .depth = 1 + loops().getLoopDepth(block.begin->getParent()),
                             .block = true};
    Locate(position, first.getDebugLoc());
    return LoopAttempt(setup_, std::move(position), first);
  }

  // A block in a loop has the remark of that loop.
  void Explain(const SourceBlock& block, const Choice& choice) {
    const bool was_priced = llvm::any_of(choice.decision.candidates,
                                         [](const PricedCandidate& each) { return !each.refusal; });
    if (block.instructions.size() < kFewestToExplain || (!was_priced && !choice.is_left_to_slp) ||
        loops().getLoopFor(block.begin->getParent()))
      return;
    LoopAttempt attempt = AttemptAt(block);
    if (choice.is_left_to_slp) {
      attempt.Yield("LLVM's SLP vectorizer does as well");
    } else {
      attempt.Decline(*choice.decision.refusal);
    }
    announce_(attempt, FirstOf(block));
  }

  // Returns false if the plan turns out to be broken.
  bool Emit(const SourceBlock& block, Choice choice) {
    const llvm::Instruction& first = FirstOf(block);
    llvm::Loop* around = loops().getLoopFor(block.begin->getParent());
    LoopAttempt attempt = AttemptAt(block);
    attempt.Adopt(*choice.imported, target(), pipeline_, std::move(choice.decision));
    announce_(attempt, first);
    if (!attempt.plan()) return false;
    for (llvm::Loop* loop = around; loop; loop = loop->getParentLoop())
      llvm::addStringMetadataToLoop(
          loop, choice.loop && loop == around ? "llvm.loop.isvectorized" : kHoldsBlock, 1);
    Changed();
    AllowVectorsOf(*attempt.plan(), function_);
    const EmitOptions options = {.portable = setup_.options.portable};
    if (choice.loop) {
      EmitInPlace(*attempt.plan(), *choice.loop, options);
    } else {
      EmitInPlace(*attempt.plan(), block, options);
    }
    attempt.Emitted(function_);
    return true;
  }

  llvm::Function& function_;
  llvm::FunctionAnalysisManager& analyses_;
  const Setup& setup_;
  const PlannerOptions options_;
  const Pipeline& loop_pipeline_;
  const Pipeline pipeline_;
  const AnnounceBlock announce_;
  std::optional<FunctionTarget> target_;
  llvm::SmallPtrSet<const llvm::Value*, 16> done_;   // Basic blocks that are now a scalar copy.
  llvm::SmallPtrSet<const llvm::Value*, 16> tried_;  // Those of a longer block that did not gain.
  uint64_t changes_ = 0;
};

}  // namespace

bool VectorizeBlocks(llvm::Function& function, llvm::FunctionAnalysisManager& analyses,
                     const Setup& setup, const Pipeline& loop_pipeline, AnnounceBlock announce) {
  return !setup.options.pragmas_only && MayHaveBlocks(function) &&
         BlockVectorizer(function, analyses, setup, loop_pipeline, announce).Run();
}

}  // namespace vplan
