#include "driver/llvm/expected_counts.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/PromoteMemToReg.h"
#include "vplan/frontend/loop_profile.h"

namespace vplan {
namespace {

// 0 and 1 are those of a condition.
llvm::ConstantInt* ExpectedCount(const llvm::Instruction& instruction) {
  const auto* call = dyn_cast<llvm::IntrinsicInst>(&instruction);
  auto* count = call && call->getIntrinsicID() == llvm::Intrinsic::expect
                    ? dyn_cast<llvm::ConstantInt>(call->getArgOperand(1))
                    : nullptr;
  return count && count->getValue().sgt(1) ? count : nullptr;
}

// Puts the variables of `function` into registers, and makes each expectation come true.
void AssumeExpected(llvm::Function& function) {
  std::vector<llvm::AllocaInst*> variables;
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    if (llvm::ConstantInt* count = ExpectedCount(instruction))
      instruction.replaceAllUsesWith(count);
    auto* variable = dyn_cast<llvm::AllocaInst>(&instruction);
    if (variable && llvm::isAllocaPromotable(variable)) variables.push_back(variable);
  }
  llvm::DominatorTree dominators(function);
  llvm::PromoteMemToReg(variables, dominators);
}

// The loop is as clang emits it: one that tests first runs its body once less than its header.
uint64_t TripsOf(const llvm::Loop& loop, llvm::ScalarEvolution& evolution) {
  const auto* repeats =
      dyn_cast<llvm::SCEVConstant>(evolution.getSymbolicMaxBackedgeTakenCount(&loop));
  if (!repeats || !loop.getLoopLatch()) return 0;
  return repeats->getAPInt().getLimitedValue(UINT32_MAX) + loop.isLoopExiting(loop.getLoopLatch());
}

void KeepCounts(llvm::Function& function, llvm::FunctionAnalysisManager& analyses) {
  llvm::ValueToValueMapTy copies;
  llvm::Function* copy = llvm::CloneFunction(&function, copies);
  AssumeExpected(*copy);
  const llvm::LoopInfo& assumed = analyses.getResult<llvm::LoopAnalysis>(*copy);
  for (llvm::Loop* loop : analyses.getResult<llvm::LoopAnalysis>(function).getLoopsInPreorder()) {
    const llvm::Loop* twin = assumed.getLoopFor(cast<llvm::BasicBlock>(copies[loop->getHeader()]));
    if (const uint64_t trips =
            TripsOf(*twin, analyses.getResult<llvm::ScalarEvolutionAnalysis>(*copy)))
      WriteLoopProfile(*loop, {.trips = {{trips, 1}}});
  }
  analyses.clear(*copy, copy->getName());
  copy->eraseFromParent();
}

}  // namespace

llvm::PreservedAnalyses KeepExpectedCounts::run(llvm::Module& module,
                                                llvm::ModuleAnalysisManager& analyses) {
  llvm::SetVector<llvm::Function*> hinted;
  for (llvm::Function& callee : module) {
    if (callee.getIntrinsicID() != llvm::Intrinsic::expect) continue;
    for (llvm::User* user : callee.users()) {
      auto* call = cast<llvm::Instruction>(user);
      if (ExpectedCount(*call)) hinted.insert(call->getFunction());
    }
  }
  for (llvm::Function* function : hinted)
    KeepCounts(*function,
               analyses.getResult<llvm::FunctionAnalysisManagerModuleProxy>(module).getManager());
  return llvm::PreservedAnalyses::all();
}

}  // namespace vplan
