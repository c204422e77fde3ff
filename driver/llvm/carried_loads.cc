#include "driver/llvm/carried_loads.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IntrinsicInst.h"

namespace vplan {
namespace {

using llvm::BasicBlock;
using llvm::dyn_cast;
using llvm::Value;

constexpr size_t kMaxBlocks = 16;
constexpr size_t kMaxPairs = 64;

// Proves that a value is what a pointer points to, while a loop that writes nothing runs.
class Proof {
 public:
  Proof(const llvm::Loop& loop, llvm::FunctionAnalysisManager& analyses)
      : loop_(loop),
        dominators_(
            analyses.getResult<llvm::DominatorTreeAnalysis>(*loop.getHeader()->getParent())),
        evolution_(
            analyses.getResult<llvm::ScalarEvolutionAnalysis>(*loop.getHeader()->getParent())) {}

  // A pair that is met again holds by induction.
  bool Holds(Value* value, Value* pointer) {
    if (!pairs_.insert({value, pointer}).second) return true;
    if (pairs_.size() > kMaxPairs) return false;
    if (auto* load = dyn_cast<llvm::LoadInst>(value)) {
      return load->isSimple() && dominators_.isReachableFromEntry(load->getParent()) &&
             evolution_.getSCEV(load->getPointerOperand()) == evolution_.getSCEV(pointer) &&
             StaysValid(*load);
    }
    if (auto* phi = dyn_cast<llvm::PHINode>(pointer)) {
      auto* values = dyn_cast<llvm::PHINode>(value);
      return values && values->getParent() == phi->getParent() &&
             llvm::all_of(phi->blocks(), [&](const BasicBlock* from) {
               return Holds(values->getIncomingValueForBlock(from),
                            phi->getIncomingValueForBlock(from));
             });
    }
    auto* choice = dyn_cast<llvm::SelectInst>(pointer);
    if (!choice) return false;
    const auto [if_true, if_false] = ArmsOf(value, *choice->getCondition());
    return if_true && Holds(if_true, choice->getTrueValue()) &&
           Holds(if_false, choice->getFalseValue());
  }

 private:
  // What `value` is if `condition` holds, and if not. Null if it does not tell.
  static std::pair<Value*, Value*> ArmsOf(Value* value, const Value& condition) {
    if (auto* choice = dyn_cast<llvm::SelectInst>(value);
        choice && choice->getCondition() == &condition)
      return {choice->getTrueValue(), choice->getFalseValue()};
    const auto* extreme = dyn_cast<llvm::MinMaxIntrinsic>(value);
    const auto* compare = dyn_cast<llvm::ICmpInst>(&condition);
    if (!extreme || !compare) return {};
    Value* a = compare->getOperand(0);
    Value* b = compare->getOperand(1);
    if (!std::ranges::is_permutation(std::array{a, b},
                                     std::array{extreme->getLHS(), extreme->getRHS()}))
      return {};
    const llvm::CmpInst::Predicate order = compare->getStrictPredicate();
    if (order == extreme->getPredicate()) return {a, b};
    if (order == llvm::CmpInst::getSwappedPredicate(extreme->getPredicate())) return {b, a};
    return {};
  }

  // Whether nothing writes between the block of `load` and the loop, in a short stretch of code.
  bool StaysValid(const llvm::LoadInst& load) const {
    if (loop_.contains(&load)) return true;
    const BasicBlock* top = load.getParent();
    while (!dominators_.dominates(top, loop_.getHeader()))
      top = dominators_.getNode(top)->getIDom()->getBlock();
    llvm::SmallSetVector<const BasicBlock*, kMaxBlocks> between;
    between.insert(loop_.getHeader());
    for (size_t next = 0; next < between.size() && between.size() <= kMaxBlocks; ++next) {
      if (between[next] != top) between.insert_range(llvm::predecessors(between[next]));
    }
    auto is_harmless = [&](const BasicBlock* block) {
      const auto first = block != top              ? block->begin()
                         : top == load.getParent() ? load.getIterator()
                                                   : block->end();
      return std::none_of(first, block->end(), std::mem_fn(&llvm::Instruction::mayWriteToMemory));
    };
    return between.size() <= kMaxBlocks && between.contains(load.getParent()) &&
           llvm::all_of(between, is_harmless);
  }

  const llvm::Loop& loop_;
  const llvm::DominatorTree& dominators_;
  llvm::ScalarEvolution& evolution_;
  llvm::SmallDenseSet<std::pair<const Value*, const Value*>, 16> pairs_;
};

bool Writes(const BasicBlock* block) {
  return llvm::any_of(*block, std::mem_fn(&llvm::Instruction::mayWriteToMemory));
}

bool Reuse(const llvm::Loop& loop, llvm::FunctionAnalysisManager& analyses) {
  BasicBlock& header = *loop.getHeader();
  bool changed = false;
  for (llvm::PHINode& pointer : header.phis()) {
    for (llvm::User* user : llvm::make_early_inc_range(pointer.users())) {
      auto* load = dyn_cast<llvm::LoadInst>(user);
      if (!load || !load->isSimple() || !loop.contains(load)) continue;
      for (llvm::PHINode& value : header.phis()) {
        if (value.getType() != load->getType() || !Proof(loop, analyses).Holds(&value, &pointer))
          continue;
        load->replaceAllUsesWith(&value);
        load->eraseFromParent();
        changed = true;
        break;
      }
    }
  }
  return changed;
}

}  // namespace

llvm::PreservedAnalyses ReuseCarriedLoads::run(llvm::Function& function,
                                               llvm::FunctionAnalysisManager& analyses) {
  bool changed = false;
  for (const llvm::Loop* loop :
       analyses.getResult<llvm::LoopAnalysis>(function).getLoopsInPreorder()) {
    // With one block there is no arm that LLVM could have passed over.
    if (loop->isInnermost() && loop->getNumBlocks() > 1 && llvm::none_of(loop->blocks(), Writes))
      changed |= Reuse(*loop, analyses);
  }
  if (!changed) return llvm::PreservedAnalyses::all();
  return llvm::PreservedAnalyses::allInSet<llvm::CFGAnalyses>();
}

}  // namespace vplan
