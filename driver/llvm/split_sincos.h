#ifndef DRIVER_LLVM_SPLIT_SINCOS_H_
#define DRIVER_LLVM_SPLIT_SINCOS_H_

#include "llvm/IR/PassManager.h"

namespace vplan {

// Turns `sincos` in a loop into a sine, a cosine and two stores, if a vector library has those. The
// call remains for an infinite angle, which sets errno, and so becomes a side exit. Where the loop
// stays scalar, LLVM's backend joins the two again.
struct SplitSinCos : llvm::PassInfoMixin<SplitSinCos> {
  static llvm::PreservedAnalyses run(llvm::Function& function,
                                     llvm::FunctionAnalysisManager& analyses);
};

}  // namespace vplan

#endif  // DRIVER_LLVM_SPLIT_SINCOS_H_
