// The steps from vplan-opt's command line to a report.

#ifndef DRIVER_MEASURE_REPORT_COMMAND_H_
#define DRIVER_MEASURE_REPORT_COMMAND_H_

#include "absl/status/statusor.h"
#include "driver/opt/command_line.h"
#include "driver/opt/examination.h"

namespace vplan {

// The exit status of vplan-opt if `--baseline` finds a loop lost.
inline constexpr int kLostLoops = 2;

// What `command` wants to know of each file.
Questions QuestionsOf(const CommandLine& command);

// The profile that `--profile` names, or else that lies in the project's directory. One that cannot
// be read is an error only if it was named.
absl::StatusOr<std::optional<Report>> FindProfile(const CommandLine& command);

// These make the report that `command` asks for, with its measurements and fixes.

// For `-p` and `--run`. `self` is the path by which this program was started.
absl::StatusOr<Report> ReportOnBuild(const CommandLine& command, llvm::StringRef self);
Report ReportOnFile(const CommandLine& command, std::vector<Finding> loops,
                    const std::optional<Report>& profile);
absl::StatusOr<Report> ReportFromFile(const CommandLine& command);

struct Presentation {
  std::string text;
  int exit_status = 0;
};

// In the format of `command`, or against its baseline.
absl::StatusOr<Presentation> Present(const CommandLine& command, Report report);

}  // namespace vplan

#endif  // DRIVER_MEASURE_REPORT_COMMAND_H_
