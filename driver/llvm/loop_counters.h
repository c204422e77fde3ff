#ifndef DRIVER_LLVM_LOOP_COUNTERS_H_
#define DRIVER_LLVM_LOOP_COUNTERS_H_

#include <vector>

#include "driver/llvm/reshape_nests.h"
#include "driver/report/finding.h"
#include "llvm/IR/ValueHandle.h"

namespace llvm {
class AllocaInst;
}  // namespace llvm

namespace vplan {

// Prepares the loops of a function for `vplan-opt --run`. It acts once they are planned, so the
// program that is measured has the plans that it would have had anyway.
//
// For time, each instruction's debug location comes to name its loop. For counts, each run of a
// loop takes its iterations off a countdown of its thread, and calls the runtime only when that
// runs out. Without the runtime, the program runs as ever.
class LoopCounters {
 public:
  // Comes after the verdicts, and before any plan is emitted.
  LoopCounters(llvm::Function& function, llvm::ArrayRef<PlannedLoop> loops,
               const ReshapedNests& reshaped, llvm::FunctionAnalysisManager& analyses,
               SourceFiles& sources);

  // For each guard of the plan of `loops[loop]`, as it is emitted.
  void AddGuard(size_t loop, const VPRecipe& guard, llvm::Value* holds);

  // Comes last. Each finding lists its events, with counts of 0.
  std::vector<Finding> Finish();

 private:
  struct Guard {
    llvm::WeakTrackingVH holds;
    uint64_t site;
  };

  void CountRuns(llvm::Loop& loop, bool has_plan, llvm::FunctionAnalysisManager& analyses,
                 Finding& finding);
  llvm::AllocaInst* NewVariable(llvm::Type* type);

  llvm::Function& function_;
  SourceFiles& sources_;
  std::vector<Finding> findings_;
  std::vector<bool> is_fallback_;  // For each of them.
  std::vector<llvm::AllocaInst*> variables_;
  std::vector<Guard> guards_;
};

}  // namespace vplan

#endif  // DRIVER_LLVM_LOOP_COUNTERS_H_
