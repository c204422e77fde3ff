#ifndef DRIVER_OPT_PLAN_JOB_H_
#define DRIVER_OPT_PLAN_JOB_H_

#include "driver/opt/input.h"
#include "driver/opt/job_spec.h"

namespace vplan {

// Takes each plan of a plan file as far as `job` says. The results go to its
// observers.
absl::Status RunPlans(const Input& input, const Job& job, llvm::LLVMContext& context);

// Checks each plan of a plan file against the first. The report is on the last,
// or on the first that differs.
absl::StatusOr<LoopReport> ComparePlans(const Input& input);

}  // namespace vplan

#endif  // DRIVER_OPT_PLAN_JOB_H_
