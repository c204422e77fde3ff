#ifndef DRIVER_LLVM_EXPECTED_COUNTS_H_
#define DRIVER_LLVM_EXPECTED_COUNTS_H_

#include "llvm/IR/PassManager.h"

namespace vplan {

// Lets the source say how long a loop usually runs:
//
//   for (int x = 0; x < __builtin_expect(width, 8); x++)
//
// LLVM keeps such a hint only for a branch. So this runs first of all, and gives each loop whose
// trip count follows from expected values that count as its `LoopProfile`.
struct KeepExpectedCounts : llvm::PassInfoMixin<KeepExpectedCounts> {
  static llvm::PreservedAnalyses run(llvm::Module& module, llvm::ModuleAnalysisManager& analyses);
  static llvm::StringRef name() { return "vplan-keep-expected-counts"; }
};

}  // namespace vplan

#endif  // DRIVER_LLVM_EXPECTED_COUNTS_H_
