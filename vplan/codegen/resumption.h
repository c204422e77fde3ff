#ifndef VPLAN_CODEGEN_RESUMPTION_H_
#define VPLAN_CODEGEN_RESUMPTION_H_

#include "llvm/ADT/MapVector.h"
#include "llvm/IR/IRBuilder.h"
#include "vplan/frontend/source_loop.h"
#include "vplan/ir/plan.h"

namespace vplan {

// The loop that stands for the source, or null if the plan has none.
const VPRegionBlock* ScalarLoopOf(const VPlan& plan);

// Leads from the source loop back to the start of a plan that resumes.
//
//   preheader -> plan -> source loop, for a burst of iterations -> exits
//                 ^----------'
//
// With a `scalar_start`, the preheader leads to a first burst. If nothing but the loop's own exits
// can stop the plan, that burst runs in a copy of the source loop, and there is no way back:
//
//   preheader -> copy, for a burst -> plan -> source loop -> exits
//
// Where the plan gave up soon, the next burst is twice as long. So a loop whose side exits are
// frequent, or whose guards fail, runs at nearly the speed of the scalar loop.
class Resumption {
 public:
  // `start` is the plan's first block, and is still empty.
  Resumption(const VPlan& plan, const SourceLoop& source, llvm::BasicBlock* start);

  // What a live-in is when the plan starts, if it is the loop's header or a phi there. Else null.
  llvm::Value* Resolve(const llvm::Value* handle) const { return states_.lookup(handle); }

  // Prepares a burst that starts with `iteration`, before `builder` jumps to the source loop.
  void StartBurst(llvm::Value* iteration, llvm::IRBuilderBase& builder);

  // Counts the burst down on the loop's back edge. This comes last, and gives the new latch branch.
  llvm::Instruction* Close(llvm::Instruction& latch);

 private:
  // A way from the preheader into the source loop that does not pass the plan.
  struct Entrance {
    llvm::BasicBlock* first;
    llvm::BasicBlock* from;  // It jumps to the header, whose phis then have these values.
    llvm::MapVector<const llvm::PHINode*, llvm::Value*> values = {};
  };

  Entrance PlainEntrance() const;
  // One that runs a copy of the first iteration, which then pays for no burst.
  Entrance PeelFirstIteration(const llvm::Instruction& latch) const;
  void StartInSource(const Entrance& entrance);
  void StartInCopy(const llvm::Instruction& latch);

  const VPlan& plan_;
  const SourceLoop& source_;
  llvm::BasicBlock* start_;
  llvm::DenseMap<const llvm::Value*, llvm::PHINode*> states_;
  const uint64_t scalar_start_;
  llvm::PHINode* last_burst_ = nullptr;  // Null if there is no way back.
  llvm::Value* burst_ = nullptr;
  llvm::Value* end_of_burst_ = nullptr;
  llvm::BasicBlock* before_burst_ = nullptr;
};

}  // namespace vplan

#endif  // VPLAN_CODEGEN_RESUMPTION_H_
