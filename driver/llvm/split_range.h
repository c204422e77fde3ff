#ifndef DRIVER_LLVM_SPLIT_RANGE_H_
#define DRIVER_LLVM_SPLIT_RANGE_H_

#include <optional>
#include <vector>

#include "driver/llvm/cuts.h"

namespace vplan {

// Runs the iterations of a loop, in their order, in copies that each serve a piece of its range. In
// such a copy the clamps and tests of the index are gone. One more copy takes what is in no piece.
//
//   for (x = 0; x < n; x++) f(a[max(x - 1, 0)], a[min(x + 1, n - 1)])
//     =>  x = 0 and x = n - 1 as before;  for (x = 1; x < n - 1; x++) f(a[x - 1], a[x + 1])
//
// This works on the IR, so the body may hold whatever a plan can. The loop itself stays beside the
// copies until the caller has priced them.
class SplitRange {
 public:
  // The loop must be simplified and in LCSSA form. Null if it has no cuts, or is not counted.
  static std::optional<Cuts> Find(llvm::Loop& loop, llvm::ScalarEvolution& evolution,
                                  const llvm::LoopInfo& loops);

  // This, `Keep` and `Undo` leave all analyses stale.
  SplitRange(llvm::Loop& loop, const Cuts& cuts, llvm::ScalarEvolution& evolution);

  // The headers of the copies.
  const std::vector<llvm::BasicBlock*>& pieces() const { return pieces_; }
  llvm::BasicBlock* rest() const { return rest_; }

  void Keep() { Choose(true); }
  void Undo() { Choose(false); }

 private:
  void Choose(bool copies);

  llvm::BranchInst* choice_;
  std::vector<llvm::BasicBlock*> pieces_;
  llvm::BasicBlock* rest_;
};

}  // namespace vplan

#endif  // DRIVER_LLVM_SPLIT_RANGE_H_
