#ifndef DRIVER_LLVM_PREPARE_LOOPS_H_
#define DRIVER_LLVM_PREPARE_LOOPS_H_

#include "llvm/IR/PassManager.h"

namespace vplan {

// Brings loops into the form that the frontend needs: rotated, simplified, in
// LCSSA, and with the vector library's variants attached to calls. LLVM's
// pipelines run the same passes right after our hook, so a function in which
// nothing is vectorized ends up as it would without us.
llvm::PreservedAnalyses PrepareLoops(llvm::Function& function,
                                     llvm::FunctionAnalysisManager& analyses, bool before_link);

}  // namespace vplan

#endif  // DRIVER_LLVM_PREPARE_LOOPS_H_
