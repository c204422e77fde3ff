#include "driver/prepare_loops.h"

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

llvm::PreservedAnalyses PrepareLoops(llvm::Function& function,
                                     llvm::FunctionAnalysisManager& analyses,
                                     bool before_link) {
  llvm::LoopPassManager loop_passes;
  loop_passes.addPass(llvm::LoopRotatePass(
      /*EnableHeaderDuplication=*/!function.hasMinSize(), before_link));
  loop_passes.addPass(llvm::LoopDeletionPass());

  // The adaptor simplifies loops and forms LCSSA.
  llvm::FunctionPassManager passes;
  passes.addPass(llvm::createFunctionToLoopPassAdaptor(std::move(loop_passes)));
  if (llvm::any_of(
          analyses.getResult<llvm::LoopAnalysis>(function).getLoopsInPreorder(),
          [](const llvm::Loop* loop) {
            return llvm::hasDistributeTransformation(loop) ==
                   llvm::TM_ForcedByUser;
          })) {
    passes.addPass(llvm::LoopDistributePass());
    passes.addPass(llvm::LoopSimplifyPass());
    passes.addPass(llvm::LCSSAPass());
  }
  passes.addPass(llvm::InjectTLIMappings());
  return passes.run(function, analyses);
}

}  // namespace vplan
