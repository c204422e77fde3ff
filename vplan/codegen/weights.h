// Branch weights for the emitted code, so that LLVM lays it out and allocates its registers for the
// usual run. They are null where nothing is known.

#ifndef VPLAN_CODEGEN_WEIGHTS_H_
#define VPLAN_CODEGEN_WEIGHTS_H_

#include "llvm/IR/Instructions.h"
#include "vplan/ir/plan.h"

namespace vplan {

llvm::MDNode* WeightsOfBranch(const VPRecipe& branch);

// Both have the way out first.
llvm::MDNode* WeightsOfLatch(const VPRegionBlock& loop);
llvm::MDNode* WeightsOfExit(const VPRegionBlock& loop);

// The source loop's weights say that it runs all iterations. Behind `plan` it runs only the last.
void WeighRemainder(llvm::Instruction& latch, const llvm::BasicBlock& header, const VPlan& plan);

}  // namespace vplan

#endif  // VPLAN_CODEGEN_WEIGHTS_H_
