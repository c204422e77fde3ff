// Runs the vectorizer on a whole input: what vplan-opt does, for any program. A
// job has an LLVMContext to itself and prints nothing, so jobs may run on any
// thread, and run again with other options or for another processor.

#ifndef DRIVER_JOB_H_
#define DRIVER_JOB_H_

#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "driver/input.h"
#include "driver/setup.h"

namespace vplan {

enum class Emit : uint8_t { kNothing, kPlans, kDot, kIr, kAssembly };

struct Job {
  Setup setup;
  std::string cpu;  // In place of the input's processor and its features, unless empty.
  Emit emit = Emit::kNothing;

  // The rest is for plan files. Without it, a plan as imported is planned and
  // any other is kept.
  std::optional<std::vector<std::string>> passes;  // Run just these.
  std::string start_after;                         // Run the passes after this one.
};

struct JobResult {
  std::vector<LoopReport> loops;
  std::string output;
  std::string warnings;  // Whole lines, for standard error.
};

// Errors name the input. A loop that fails the verifier or the checker is no
// error here: see its report.
absl::StatusOr<JobResult> RunJob(const Input& input, const Job& job);

}  // namespace vplan

#endif  // DRIVER_JOB_H_
