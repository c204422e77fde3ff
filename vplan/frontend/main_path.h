#ifndef VPLAN_FRONTEND_MAIN_PATH_H_
#define VPLAN_FRONTEND_MAIN_PATH_H_

#include <cstdint>
#include <optional>
#include <vector>

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallPtrSet.h"

namespace llvm {
class BasicBlock;
class BranchProbabilityInfo;
class Loop;
}  // namespace llvm

namespace vplan {

// The part of a loop that a plan holds. An edge to any other block is a *side exit*: the scalar
// loop runs that iteration, and then the plan resumes.
//
//   for (...) {
//     if (in[i] > limit) report(i);    // Aside.
//     out[i] = in[i];
//   }
struct MainPath {
  // The main path of a loop that a plan cannot hold whole, because of `obstacles`. Null unless it
  // can do without them, and they may well be rare.
  static std::optional<MainPath> Around(const llvm::Loop& loop,
                                        llvm::ArrayRef<const llvm::BasicBlock*> obstacles,
                                        const llvm::BranchProbabilityInfo& chances);

  // The blocks to which the side exits of `loop` lead.
  std::vector<llvm::BasicBlock*> TargetsAside(const llvm::Loop& loop) const;

  llvm::SmallPtrSet<const llvm::BasicBlock*, 8> aside;
  bool resumes = false;
  uint64_t scalar_start = 0;  // As in `LoopAttributes`.
  // Whatever runs aside comes back to the loop, and frees no memory.
  bool always_returns = true;
};

}  // namespace vplan

#endif  // VPLAN_FRONTEND_MAIN_PATH_H_
