#include "driver/llvm/split_sincos.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

namespace vplan {
namespace {

bool CanSplit(const llvm::CallInst& call, const llvm::TargetLibraryInfo& library) {
  llvm::LibFunc kind = {};
  if (call.isStrictFP() || !library.getLibFunc(call, kind) || !library.has(kind) ||
      (kind != llvm::LibFunc_sincos && kind != llvm::LibFunc_sincosf))
    return false;
  const std::string type = kind == llvm::LibFunc_sincos ? "f64" : "f32";
  return library.isFunctionVectorizable("llvm.sin." + type) &&
         library.isFunctionVectorizable("llvm.cos." + type);
}

void Split(llvm::CallInst& call) {
  llvm::IRBuilder<> builder(&call);
  llvm::Value* angle = builder.CreateFreeze(call.getArgOperand(0));
  llvm::Value* sets_errno =
      builder.CreateFCmpOEQ(builder.CreateUnaryIntrinsic(llvm::Intrinsic::fabs, angle),
                            llvm::ConstantFP::getInfinity(angle->getType()));
  llvm::Instruction* rare = nullptr;
  llvm::Instruction* usual = nullptr;
  llvm::SplitBlockAndInsertIfThenElse(
      sets_errno, call.getIterator(), &rare, &usual,
      llvm::MDBuilder(call.getContext()).createUnlikelyBranchWeights());
  call.moveBefore(rare->getIterator());
  builder.SetInsertPoint(usual);
  builder.CreateStore(builder.CreateUnaryIntrinsic(llvm::Intrinsic::sin, angle),
                      call.getArgOperand(1));
  builder.CreateStore(builder.CreateUnaryIntrinsic(llvm::Intrinsic::cos, angle),
                      call.getArgOperand(2));
}

}  // namespace

llvm::PreservedAnalyses SplitSinCos::run(llvm::Function& function,
                                         llvm::FunctionAnalysisManager& analyses) {
  const auto& library = analyses.getResult<llvm::TargetLibraryAnalysis>(function);
  const llvm::LoopInfo& loops = analyses.getResult<llvm::LoopAnalysis>(function);
  llvm::SmallVector<llvm::CallInst*> calls;
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
    const llvm::Loop* loop = call ? loops.getLoopFor(call->getParent()) : nullptr;
    if (loop && loop->isInnermost() && CanSplit(*call, library)) calls.push_back(call);
  }
  for (llvm::CallInst* call : calls) Split(*call);
  return calls.empty() ? llvm::PreservedAnalyses::all() : llvm::PreservedAnalyses::none();
}

}  // namespace vplan
