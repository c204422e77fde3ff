#ifndef DRIVER_PLANNER_CANDIDATE_SEARCH_H_
#define DRIVER_PLANNER_CANDIDATE_SEARCH_H_

#include <memory>

#include "driver/planner/decision.h"
#include "passes/pipeline.h"

namespace vplan {

// Looks for the best candidate one decision at a time: VF, then UF, then the tail. Each one tried
// goes through `passes` and into `decision`, whose scalar cost must be known. Gives the plan of the
// best, or null if none is legal.
std::unique_ptr<VPlan> SearchCandidates(const VPlan& prepared, const PassContext& context,
                                        llvm::ArrayRef<Pass> passes, const PlannerOptions& options,
                                        Decision& decision);

}  // namespace vplan

#endif  // DRIVER_PLANNER_CANDIDATE_SEARCH_H_
