#include "driver/subprocess.h"

#include "driver/errors.h"
#include "driver/files.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Program.h"

namespace vplan {

absl::StatusOr<ProgramResult> RunProgram(llvm::ArrayRef<std::string> command,
                                         llvm::StringRef input) {
  llvm::SmallString<128> directory;
  if (std::error_code error = llvm::sys::fs::createUniqueDirectory("vplan", directory)) {
    return BadInput("cannot make a temporary directory: " + error.message());
  }
  const llvm::scope_exit remover(
      [&] { std::ignore = llvm::sys::fs::remove_directories(directory); });
  const std::string in = (directory + "/in").str();
  const std::string out = (directory + "/out").str();
  const std::string err = (directory + "/err").str();
  if (absl::Status status = WriteFile(in, input); !status.ok()) return status;

  const std::vector<llvm::StringRef> arguments(command.begin(), command.end());
  std::string problem;
  const int exit_code = llvm::sys::ExecuteAndWait(command.front(), arguments, std::nullopt,
                                                  {in, out, err}, 0, 0, &problem);
  if (exit_code < 0) return BadInput(command.front() + " did not finish: " + problem);
  absl::StatusOr<std::string> output = ReadFile(out);
  if (!output.ok()) return output.status();
  absl::StatusOr<std::string> errors = ReadFile(err);
  if (!errors.ok()) return errors.status();
  return ProgramResult{exit_code, *std::move(output), *std::move(errors)};
}

}  // namespace vplan
