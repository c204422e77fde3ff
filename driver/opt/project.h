// Runs a job on each file of a project.

#ifndef DRIVER_OPT_PROJECT_H_
#define DRIVER_OPT_PROJECT_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "driver/opt/job.h"
#include "driver/report/report.h"

namespace vplan {

// `path` is a compile_commands.json or its directory. `clang_flags` follow the
// project's own, and a command that names no level gets -O3. Files are compiled
// in parallel, so the job must have no observers. A line goes to `progress` as
// each file is done.
absl::StatusOr<Report> ReportOnProject(llvm::StringRef path,
                                       llvm::ArrayRef<std::string> clang_flags, const Job& job,
                                       llvm::raw_ostream& progress);

}  // namespace vplan

#endif  // DRIVER_OPT_PROJECT_H_
