#ifndef DRIVER_MEASURE_MEASURE_H_
#define DRIVER_MEASURE_MEASURE_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "driver/opt/command_line.h"
#include "driver/opt/compiler_command.h"
#include "driver/report/finding.h"

namespace vplan {

struct MeasuredProject {
  Report report;  // With a finding for each id, as a profile has.
  std::vector<Compilation> compilations;
};

// Builds with counters what `command` names, with `-p` or `--build`, and runs its workload. `self`
// is the path by which this program was started.
absl::StatusOr<MeasuredProject> MeasureProject(const CommandLine& command, llvm::StringRef self,
                                               llvm::raw_ostream& progress);

}  // namespace vplan

#endif  // DRIVER_MEASURE_MEASURE_H_
