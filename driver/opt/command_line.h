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

  Action action = Action::kRun;
  std::string input = "-";
  std::vector<std::string> clang_flags;
  std::string output = "-";
  std::string trace;  // A file, or empty.
  bool explain = false;
  std::string project;  // In place of the input, unless empty.
  bool json = false;
  Job job;
};

// `arguments` leaves out the program's name.
absl::StatusOr<CommandLine> ParseCommandLine(llvm::ArrayRef<llvm::StringRef> arguments);

std::string CommandLineHelp();

}  // namespace vplan

#endif  // DRIVER_OPT_COMMAND_LINE_H_
