#ifndef DRIVER_LLVM_NEST_GUARDS_H_
#define DRIVER_LLVM_NEST_GUARDS_H_

#include <vector>

#include "llvm/ADT/DenseSet.h"
#include "llvm/IR/Function.h"
#include "llvm/IR/PassManager.h"
#include "vplan/ir/plan.h"

namespace vplan {

// Tests the guards of a plan once, before the loop around it.
//
// A guard that says the same of each row, as when two pictures have one pitch, simply moves there.
// Where a distance grows or shrinks from row to row, a test of the first and the last row covers
// those between. The rows then pass by their own tests, which remain for when that one fails.
//
//   for each row: if (guard) vector code    =>    all = guard in every row
//                                                 for each row: if (all || guard) vector code
//
// The loop around a plan is not part of the plan, so this works on the emitted IR.
class NestGuards {
 public:
  // No plan has been emitted into `function` yet.
  explicit NestGuards(llvm::Function& function);

  // Notes the blocks that `plan` has just been given, which follow its loop's preheader.
  void Add(const VPlan& plan, llvm::BasicBlock& preheader);

  // `analyses` must be up to date, and is stale afterwards.
  void Hoist(llvm::FunctionAnalysisManager& analyses) const;

 private:
  struct Emitted {
    std::vector<llvm::BasicBlock*> blocks;
    bool may_grow;
  };

  llvm::Function& function_;
  llvm::DenseSet<unsigned> known_;  // The numbers of the blocks so far. None is used twice.
  std::vector<Emitted> plans_;
};

}  // namespace vplan

#endif  // DRIVER_LLVM_NEST_GUARDS_H_
