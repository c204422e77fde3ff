#ifndef DRIVER_OPT_SUBPROCESS_H_
#define DRIVER_OPT_SUBPROCESS_H_

#include <string>

#include "absl/status/statusor.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

namespace vplan {

struct ProgramResult {
  int exit_code;
  std::string output;
  std::string errors;
};

// Runs the program at the path `command[0]` to its end, with `input` as its
// standard input.
absl::StatusOr<ProgramResult> RunProgram(llvm::ArrayRef<std::string> command,
                                         llvm::StringRef input = "");

}  // namespace vplan

#endif  // DRIVER_OPT_SUBPROCESS_H_
