// Finds what the author of a declined loop could change, by planning again.

#ifndef DRIVER_REPORT_CURES_H_
#define DRIVER_REPORT_CURES_H_

#include <string>

#include "driver/planner/planner.h"

namespace vplan {

// Advice under which `imported` is vectorized, with the gain; or empty.
std::string FindCure(const VPlan& imported, const Target& target, const Pipeline& pipeline,
                     const PlannerOptions& options);

}  // namespace vplan

#endif  // DRIVER_REPORT_CURES_H_
