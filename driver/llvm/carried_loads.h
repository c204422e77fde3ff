#ifndef DRIVER_LLVM_CARRIED_LOADS_H_
#define DRIVER_LLVM_CARRIED_LOADS_H_

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/PassManager.h"

namespace vplan {

// Replaces a load through a loop's phi by another phi that always has that value. LLVM adds such a
// phi for some of the loads, and leaves the others:
//
//   best = phi p, best';  key = phi *p, key';  ... *best ...    =>    ... key ...
//
// The proof needs the code before the loop, which a plan does not have.
struct ReuseCarriedLoads : llvm::PassInfoMixin<ReuseCarriedLoads> {
  static llvm::PreservedAnalyses run(llvm::Function& function,
                                     llvm::FunctionAnalysisManager& analyses);
};

}  // namespace vplan

#endif  // DRIVER_LLVM_CARRIED_LOADS_H_
