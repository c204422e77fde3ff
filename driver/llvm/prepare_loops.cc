#include "driver/llvm/prepare_loops.h"

#include "driver/llvm/carried_loads.h"
#include "driver/llvm/split_sincos.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Transforms/Scalar/LoopDeletion.h"
#include "llvm/Transforms/Scalar/LoopDistribute.h"
#include "llvm/Transforms/Scalar/LoopPassManager.h"
#include "llvm/Transforms/Scalar/LoopRotation.h"
#include "llvm/Transforms/Utils/InjectTLIMappings.h"
#include "llvm/Transforms/Utils/LCSSA.h"
#include "llvm/Transforms/Utils/LoopSimplify.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

namespace vplan {
namespace {

llvm::SmallVector<llvm::Loop*, 4> LoopsToDistribute(llvm::Function& function,
                                                    llvm::FunctionAnalysisManager& analyses) {
  auto loops = analyses.getResult<llvm::LoopAnalysis>(function).getLoopsInPreorder();
  llvm::erase_if(loops, [](const llvm::Loop* loop) {
    return !loop->isInnermost() || llvm::hasDistributeTransformation(loop) != llvm::TM_ForcedByUser;
  });
  return loops;
}

}  // namespace

llvm::PreservedAnalyses PrepareLoops(llvm::Function& function,
                                     llvm::FunctionAnalysisManager& analyses, bool before_link) {
  llvm::LoopPassManager loop_passes;
  loop_passes.addPass(llvm::LoopRotatePass(
      /*EnableHeaderDuplication=*/!function.hasMinSize(), before_link));
  loop_passes.addPass(llvm::LoopDeletionPass());

  // The adaptor simplifies loops and forms LCSSA.
  llvm::FunctionPassManager passes;
  passes.addPass(llvm::createFunctionToLoopPassAdaptor(std::move(loop_passes)));
  const bool distributes = !LoopsToDistribute(function, analyses).empty();
  if (distributes) {
    passes.addPass(llvm::LoopDistributePass());
    passes.addPass(llvm::LoopSimplifyPass());
    passes.addPass(llvm::LCSSAPass());
  }
  passes.addPass(ReuseCarriedLoads());
  passes.addPass(SplitSinCos());
  passes.addPass(llvm::InjectTLIMappings());
  llvm::PreservedAnalyses preserved = passes.run(function, analyses);
  if (!distributes) return preserved;

  // The pass leaves the pragma in place, and would act on it again.
  for (llvm::Loop* loop : LoopsToDistribute(function, analyses)) {
    llvm::addStringMetadataToLoop(loop, "llvm.loop.distribute.enable", 0);
  }
  return llvm::PreservedAnalyses::none();
}

}  // namespace vplan
