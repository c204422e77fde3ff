// The command line of vplan-opt.

#ifndef DRIVER_OPT_COMMAND_LINE_H_
#define DRIVER_OPT_COMMAND_LINE_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "driver/opt/job.h"

namespace vplan {

struct CommandLine {
  enum class Action : uint8_t { kRun, kCompare, kListPasses, kHelp, kVersion };
  enum class Format : uint8_t { kText, kJson, kSarif, kHtml, kDiff };

  Action action = Action::kRun;
  std::string input = "-";  // Of a project: the one file to report on, unless it is "-".
  std::vector<std::string> clang_flags;
  std::string output = "-";
  std::string trace;  // A file, for a project a directory, or empty.
  bool assembly = false;
  bool explain = false;
  bool fixes = false;
  bool no_fixes = false;
  Format format = Format::kText;
  // Each of these may be empty.
  std::string project;
  std::string build;
  std::string run;
  std::string profile;
  std::string baseline;
  Job job;
};

// `arguments` leaves out the program's name.
absl::StatusOr<CommandLine> ParseCommandLine(llvm::ArrayRef<llvm::StringRef> arguments);

std::string CommandLineHelp();

}  // namespace vplan

#endif  // DRIVER_OPT_COMMAND_LINE_H_
