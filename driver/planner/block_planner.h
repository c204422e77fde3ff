// Chooses how to vectorize one block. It sees plans only, never LLVM IR.

#ifndef DRIVER_PLANNER_BLOCK_PLANNER_H_
#define DRIVER_PLANNER_BLOCK_PLANNER_H_

#include "driver/planner/planner.h"

namespace vplan {

// As `PlanLoop`, with the passes for blocks. `imported` may also be a loop, whose body is then the
// block. The costs are those of one run of the block.
Decision PlanBlock(const VPlan& imported, const Target& target, const Pipeline& pipeline,
                   const PlannerOptions& options, PassObserver* observer);

}  // namespace vplan

#endif  // DRIVER_PLANNER_BLOCK_PLANNER_H_
