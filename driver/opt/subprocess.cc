#include "driver/opt/subprocess.h"

#include "driver/common/errors.h"
#include "driver/common/files.h"
#include "llvm/Support/Program.h"

namespace vplan {

absl::StatusOr<ProgramResult> RunProgram(llvm::ArrayRef<std::string> command,
                                         llvm::StringRef input) {
  const TemporaryDirectory directory;
  if (!directory.status().ok()) return directory.status();
  const std::string in = directory.PathOf("in");
  const std::string out = directory.PathOf("out");
  const std::string err = directory.PathOf("err");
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
