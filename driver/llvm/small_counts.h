#ifndef DRIVER_LLVM_SMALL_COUNTS_H_
#define DRIVER_LLVM_SMALL_COUNTS_H_

#include "llvm/ADT/MapVector.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/PassManager.h"
#include "llvm/IR/ValueHandle.h"

namespace vplan {

// Gives a nest over interleaved data a copy for each of 1 to 4 channels.
//
//   for each frame: for (c = 0; c < channels; c++) out[frame * channels + c] = ...
//
// The inner loop is too short for vectors, and the outer one has a stride that is not known. In a
// copy the inner loop is unrolled, which leaves a plain loop over records. A `switch` on the count
// chooses between the copies and the nest itself. If none gets a plan, they are taken out again.
class SmallCounts {
 public:
  // The loops must be simplified and in LCSSA form, and stay so. `analyses` is kept up to date.
  void AddCopies(llvm::Function& function, llvm::FunctionAnalysisManager& analyses);

  bool empty() const { return copies_.empty(); }

  // The count that `loop` is the copy for, or 0.
  unsigned CountOf(const llvm::Loop& loop) const;

  // Keeps the copies of which `loop` is one. Those with no plan still suit LLVM's SLP vectorizer.
  void Keep(const llvm::Loop& loop);
  // This leaves all analyses stale.
  void RemoveOtherCopies();

 private:
  struct Copy {
    llvm::WeakVH choice;  // The `switch`.
    unsigned count;
  };
  llvm::MapVector<const llvm::BasicBlock*, Copy> copies_;  // By their headers.
  llvm::SmallPtrSet<const llvm::Value*, 2> kept_;          // Switches.
};

}  // namespace vplan

#endif  // DRIVER_LLVM_SMALL_COUNTS_H_
