// Chooses how to vectorize one loop, at one level. It sees plans only, never LLVM IR.

#ifndef DRIVER_PLANNER_PLANNER_H_
#define DRIVER_PLANNER_PLANNER_H_

#include "driver/planner/decision.h"
#include "passes/pipeline.h"

namespace vplan {

// `observer` may be null. It sees one chain of steps: from `imported` to the chosen plan, or to the
// refusal.
Decision PlanLoop(const VPlan& imported, const Target& target, const Pipeline& pipeline,
                  const PlannerOptions& options, PassObserver* observer);

llvm::ArrayRef<Pass> PassesOf(const Pipeline& pipeline, Stage stage);

// What the guards of a plan test, each once.
std::vector<std::string> NotesOfGuards(const VPlan& plan);

}  // namespace vplan

#endif  // DRIVER_PLANNER_PLANNER_H_
