#include "vplan/frontend/stretches.h"

#include <set>

#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/Loads.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"
#include "vplan/analysis/rings.h"
#include "vplan/frontend/windows.h"

namespace vplan {
namespace {

using llvm::BasicBlock;
using llvm::dyn_cast;
using llvm::isa;
namespace pm = llvm::PatternMatch;

class StretchFinder {
 public:
  StretchFinder(llvm::Loop& loop, const Analyses& analyses) : loop_(loop), analyses_(analyses) {}

  bool Run() {
    for (BasicBlock* block : loop_.blocks()) {
      for (llvm::Instruction& instruction : *block) {
        if (llvm::Value* address = llvm::getLoadStorePointerOperand(&instruction)) Follow(address);
      }
    }
    const bool may_wrap = !OnlySearches();
    for (size_t i = 0; i < slice_.size(); ++i) {
      llvm::Instruction& step = *slice_[i];
      const bool is_own = analyses_.loops.getLoopFor(step.getParent()) == &loop_;
      if (is_own && ((may_wrap && (Wraps(step) || IsClamp(step))) || StepsUnevenly(step)))
        return true;
      if ((!is_own || step.getType()->isPointerTy()) && IsConditionalReload(step)) return true;
      if (isa<llvm::LoadInst>(step)) continue;
      for (llvm::Value* operand : step.operand_values()) Follow(operand);
    }
    return (loop_.isInnermost() ? ExitsOnConditionalLoad() : ExitsOnChild()) ||
           llvm::any_of(loop_.getHeader()->phis(), [&](llvm::PHINode& phi) {
             return !slice_.contains(&phi) && IsModularSum(phi);
           });
  }

 private:
  static constexpr size_t kMaxWays = 32;

  // By a remainder, or by taking the modulus off where the sum reaches it.
  bool IsModularSum(llvm::PHINode& phi) const {
    llvm::Value* sum = nullptr;
    const auto adds = pm::m_c_Add(pm::m_Specific(&phi), pm::m_Value());
    if (pm::match(NextOf(phi), pm::m_URem(adds, pm::m_ConstantInt()))) return true;
    const auto named =
        pm::m_Value(sum, pm::m_c_Add(pm::m_Specific(&phi), pm::m_Unless(pm::m_Constant())));
    const auto lowered = pm::m_Add(pm::m_Deferred(sum), pm::m_Negative());
    return pm::match(NextOf(phi), pm::m_c_Select(named, lowered)) ||
           pm::match(NextOf(phi), pm::m_c_UMin(named, lowered));
  }

  // A search that wraps around probes a hash table, and ends at once.
  bool OnlySearches() const {
    return isa<llvm::SCEVCouldNotCompute>(analyses_.evolution.getBackedgeTakenCount(&loop_)) &&
           llvm::none_of(loop_.blocks(), [](const BasicBlock* block) {
             return llvm::any_of(*block, std::mem_fn(&llvm::Instruction::mayWriteToMemory));
           });
  }

  // As `tags[i] == tag && keys[i] == key` does. A load from an array that each iteration reads is
  // better served by reading ahead.
  bool ExitsOnConditionalLoad() const {
    llvm::SmallPtrSet<const llvm::SCEV*, 8> always_read;
    llvm::SmallVector<llvm::LoadInst*> conditional;
    auto array_of = [&](llvm::LoadInst* load) {
      return analyses_.evolution.getPointerBase(
          analyses_.evolution.getSCEV(load->getPointerOperand()));
    };
    for (BasicBlock* block : loop_.blocks()) {
      const bool always_runs = analyses_.dominators.dominates(block, loop_.getLoopLatch());
      if (!always_runs && !loop_.isLoopExiting(block)) continue;
      for (llvm::Instruction& instruction : *block) {
        auto* load = dyn_cast<llvm::LoadInst>(&instruction);
        if (load && always_runs) always_read.insert(array_of(load));
        if (load && !always_runs) conditional.push_back(load);
      }
    }
    return llvm::any_of(conditional, [&](llvm::LoadInst* load) {
      return !loop_.isLoopInvariant(load->getPointerOperand()) &&
             !always_read.contains(array_of(load)) &&
             !llvm::isDereferenceableAndAlignedInLoop(load, &loop_, analyses_.evolution,
                                                      analyses_.dominators, &analyses_.assumptions);
    });
  }

  // Whether an exit depends on memory and on a child loop. Such a loop leaves at the end of each
  // page, since the probe that would take it across cannot run a child loop.
  bool ExitsOnChild() const {
    llvm::SmallVector<BasicBlock*> exiting;
    loop_.getExitingBlocks(exiting);
    llvm::SetVector<const llvm::Instruction*> tests;
    for (const BasicBlock* block : exiting) tests.insert(block->getTerminator());
    for (size_t i = 0; i < tests.size(); ++i) {
      for (const llvm::Value* operand : tests[i]->operand_values()) {
        const auto* step = dyn_cast<llvm::Instruction>(operand);
        if (step && loop_.contains(step)) tests.insert(step);
      }
    }
    return llvm::any_of(tests, llvm::IsaPred<llvm::LoadInst>) &&
           llvm::any_of(tests, [&](const llvm::Instruction* step) {
             return analyses_.loops.getLoopFor(step->getParent()) != &loop_;
           });
  }

  void Follow(llvm::Value* value) {
    auto* instruction = dyn_cast<llvm::Instruction>(value);
    if (instruction && loop_.contains(instruction)) slice_.insert(instruction);
  }

  llvm::Value* NextOf(const llvm::PHINode& phi) const {
    return phi.getIncomingValueForBlock(loop_.getLoopLatch());
  }

  // Whether it moves by a constant, if only until `wrap` sets it back.
  bool Counts(llvm::Value* value, const llvm::Instruction& wrap) const {
    llvm::Value* before = value;
    (void)pm::match(value, pm::m_Add(pm::m_Value(before), pm::m_ConstantInt()));
    const auto* phi = dyn_cast<llvm::PHINode>(before);
    if (phi && phi != value && phi->getParent() == loop_.getHeader() && NextOf(*phi) == &wrap) {
      return true;
    }
    if (!value->getType()->isIntegerTy()) return false;
    if (auto* sum = dyn_cast<llvm::AddOperator>(value)) {
      for (const int side : {0, 1}) {
        if (StandsStill(sum->getOperand(1 - side))) value = sum->getOperand(side);
      }
    }
    const auto* counter = dyn_cast<llvm::SCEVAddRecExpr>(analyses_.evolution.getSCEV(value));
    return counter && counter->getLoop() == &loop_ &&
           isa<llvm::SCEVConstant>(counter->getStepRecurrence(analyses_.evolution));
  }

  // Whether it is invariant, once what the loop reloads is taken to be.
  bool StandsStill(llvm::Value* value, int depth = 4) const {
    if (loop_.isLoopInvariant(value)) return true;
    auto* step = llvm::cast<llvm::Instruction>(value);
    if (depth == 0 || !isa<llvm::LoadInst, llvm::GetElementPtrInst, llvm::CastInst,
                           llvm::BinaryOperator, llvm::PHINode>(step))
      return false;
    if (isa<llvm::PHINode>(step) && step->getParent() != loop_.getHeader()) return false;
    return llvm::all_of(step->operand_values(),
                        [&](llvm::Value* operand) { return StandsStill(operand, depth - 1); });
  }

  // Whether one of the two counts and the other stands still.
  bool MeetsBound(const llvm::User& pair, const llvm::Instruction& step) const {
    return llvm::any_of(llvm::seq(2), [&](int side) {
      return Counts(pair.getOperand(side), step) && StandsStill(pair.getOperand(1 - side));
    });
  }

  bool Wraps(llvm::Instruction& step) const {
    const bool is_mask = step.getOpcode() == llvm::Instruction::And;
    if (!is_mask && !step.isIntDivRem()) return false;
    if (step.getOpcode() == llvm::Instruction::UDiv || step.getOpcode() == llvm::Instruction::SDiv)
      return false;
    const auto* size = dyn_cast<llvm::ConstantInt>(step.getOperand(1));
    if (size && !IsRingSize(size->getValue(), is_mask)) return false;
    return MeetsBound(step, step) && (is_mask || StandsStill(step.getOperand(1)));
  }

  bool IsClamp(llvm::Instruction& step) const {
    if (isa<llvm::MinMaxIntrinsic>(step) ||
        pm::match(&step, pm::m_Intrinsic<llvm::Intrinsic::usub_sat>()))
      return MeetsBound(step, step);
    const auto* select = dyn_cast<llvm::SelectInst>(&step);
    const auto* compare = select ? dyn_cast<llvm::ICmpInst>(select->getCondition()) : nullptr;
    return compare && MeetsBound(*compare, step);
  }

  // Whether it is a cursor that goes forward in every iteration, though not always equally far.
  bool StepsUnevenly(llvm::Instruction& step) const {
    const auto* cursor = dyn_cast<llvm::PHINode>(&step);
    if (!cursor || cursor->getParent() != loop_.getHeader()) return false;
    std::set<int64_t> steps;
    llvm::SmallVector<std::pair<llvm::Value*, int64_t>> ways = {{NextOf(*cursor), 0}};
    for (size_t i = 0; i < ways.size() && i < kMaxWays; ++i) {
      const auto [value, ahead] = ways[i];
      auto* def = dyn_cast<llvm::Instruction>(value);
      if (value == cursor) {
        steps.insert(ahead);
      } else if (const auto* join = dyn_cast<llvm::PHINode>(value);
                 join && join->getParent() != loop_.getHeader()) {
        for (llvm::Value* incoming : join->incoming_values()) ways.emplace_back(incoming, ahead);
      } else if (isa<llvm::SelectInst>(value)) {
        ways.append({{def->getOperand(1), ahead}, {def->getOperand(2), ahead}});
      } else if (def && def->getNumOperands() == 2 &&
                 (def->getOpcode() == llvm::Instruction::Add ||
                  isa<llvm::GetElementPtrInst>(def))) {
        const bool is_swapped = def->getOperand(1) == cursor;
        for (const int64_t term : ValuesOf(def->getOperand(!is_swapped)))
          ways.emplace_back(def->getOperand(is_swapped), ahead + term);
      }
    }
    return steps.size() > 1 && *steps.begin() > 0;
  }

  // The small constants that a term can be, as far as they are known.
  static llvm::SmallVector<int64_t, 4> ValuesOf(llvm::Value* term) {
    llvm::Value* flag = nullptr;
    if (pm::match(term, pm::m_ZExt(pm::m_Value(flag))) && flag->getType()->isIntegerTy(1))
      return {0, 1};
    llvm::SmallVector<llvm::Value*, 4> choices = {term};
    if (isa<llvm::SelectInst, llvm::PHINode>(term))
      choices = llvm::to_vector<4>(llvm::drop_begin(llvm::cast<llvm::User>(term)->operand_values(),
                                                    isa<llvm::SelectInst>(term)));
    llvm::SmallVector<int64_t, 4> values;
    for (const llvm::Value* choice : choices) {
      const auto* constant = dyn_cast<llvm::ConstantInt>(choice);
      if (constant && constant->getValue().isSignedIntN(16))
        values.push_back(constant->getSExtValue());
    }
    return values;
  }

  bool IsConditionalReload(llvm::Instruction& step) const {
    auto* load = dyn_cast<llvm::LoadInst>(&step);
    return load && loop_.isLoopInvariant(load->getPointerOperand()) &&
           !analyses_.dominators.dominates(load->getParent(), loop_.getLoopLatch()) &&
           !llvm::isDereferenceableAndAlignedInLoop(load, &loop_, analyses_.evolution,
                                                    analyses_.dominators, &analyses_.assumptions);
  }

  llvm::Loop& loop_;
  const Analyses& analyses_;
  llvm::SetVector<llvm::Instruction*> slice_;  // What the addresses are made of.
};

}  // namespace

bool RunsInStretches(llvm::Loop& loop, const Analyses& analyses) {
  return SlidesWindow(loop, analyses.evolution) || StretchFinder(loop, analyses).Run();
}

}  // namespace vplan
