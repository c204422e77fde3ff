#ifndef DRIVER_PLANNER_FUNCTION_TARGET_H_
#define DRIVER_PLANNER_FUNCTION_TARGET_H_

#include <memory>

#include "llvm/IR/PassManager.h"
#include "vplan/ir/plan.h"
#include "vplan/target/target.h"

namespace vplan {

// The machine that a function is compiled for.
//
// LLVM keeps some processors to 256-bit vectors because their predecessors slowed down for wider
// ones. Unless the user has stated a width, the cost model may choose 512 bits on those.
class FunctionTarget {
 public:
  FunctionTarget(llvm::Function& function, llvm::FunctionAnalysisManager& analyses,
                 const PlanInfo& info);
  FunctionTarget(const FunctionTarget&) = delete;
  FunctionTarget& operator=(const FunctionTarget&) = delete;
  ~FunctionTarget();

  const Target& target() const { return *target_; }

 private:
  llvm::FunctionAnalysisManager& analyses_;
  std::unique_ptr<llvm::Module> wide_twin_;  // Holds a function like ours that prefers 512 bits.
  std::unique_ptr<Target> target_;
};

// Lets the backend use the registers that `plan` was priced for.
void AllowVectorsOf(const VPlan& plan, llvm::Function& function);

}  // namespace vplan

#endif  // DRIVER_PLANNER_FUNCTION_TARGET_H_
