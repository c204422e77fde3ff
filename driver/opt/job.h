// Runs the vectorizer on a whole input: what vplan-opt does, for any program. A
// job has an LLVMContext to itself and prints nothing, so jobs may run on any
// thread, and run again with other options or for another processor.

#ifndef DRIVER_OPT_JOB_H_
#define DRIVER_OPT_JOB_H_

#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "driver/common/setup.h"
#include "driver/opt/input.h"
#include "driver/opt/job_spec.h"

namespace vplan {

struct JobResult {
  std::vector<LoopReport> loops;
  std::string output;
  std::string warnings;  // Whole lines, for standard error.
};

// Errors name the input. A loop that fails the verifier or the checker is no
// error here: see its report.
absl::StatusOr<JobResult> RunJob(const Input& input, const Job& job);

}  // namespace vplan

#endif  // DRIVER_OPT_JOB_H_
