#ifndef DRIVER_LLVM_BLOCK_VECTORIZER_H_
#define DRIVER_LLVM_BLOCK_VECTORIZER_H_

#include "driver/planner/loop_attempt.h"
#include "llvm/IR/PassManager.h"

namespace vplan {

// Is told the verdict on a block before its code is emitted.
using AnnounceBlock = llvm::function_ref<void(LoopAttempt&, const llvm::Instruction& first)>;

// Vectorizes each block of the function that gains by it, and more than by a plan for the loops in
// it or around it. The other blocks are not reported. Loops must be as `PrepareLoops` leaves them,
// and stay so. Returns whether anything changed, and has then invalidated the analyses.
bool VectorizeBlocks(llvm::Function& function, llvm::FunctionAnalysisManager& analyses,
                     const Setup& setup, const Pipeline& loop_pipeline, AnnounceBlock announce);

}  // namespace vplan

#endif  // DRIVER_LLVM_BLOCK_VECTORIZER_H_
