#include "driver/opt/clang.h"

#include <cstdlib>

#include "driver/common/errors.h"
#include "driver/opt/subprocess.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Program.h"

namespace vplan {
namespace {

absl::StatusOr<std::string> FindCompiler(const std::string& tool, const std::string& variable) {
  const std::string major = std::to_string(LLVM_VERSION_MAJOR);
  const std::string advice = ". Install " + tool + "-" + major + ", or set " + variable + " to it";
  auto check_version = [&](const std::string& path) -> absl::StatusOr<std::string> {
    const absl::StatusOr<ProgramResult> result = RunProgram({path, "--version"});
    if (!result.ok()) return result.status();
    const llvm::StringRef first_line = llvm::StringRef(result->output).split('\n').first;
    if (first_line.contains(tool + " version " + major + ".")) return path;
    return BadInput("VPlan needs " + tool + " " + major + ", but " + path + " is '" + first_line +
                    "'" + advice);
  };

  if (const char* name = std::getenv(variable.c_str()); name && *name) {
    const llvm::ErrorOr<std::string> path = llvm::sys::findProgramByName(name);
    if (path && llvm::sys::fs::can_execute(*path)) return check_version(*path);
    return BadInput(variable + " names '" + name + "', which is not a program");
  }
  const std::string own = VPLAN_LLVM_BIN_DIR "/" + tool;
  if (llvm::sys::fs::can_execute(own)) return own;
  for (const std::string& name : {tool + "-" + major, tool}) {
    if (const auto path = llvm::sys::findProgramByName(name)) return check_version(*path);
  }
  return BadInput("there is no " + tool + advice);
}

}  // namespace

absl::StatusOr<std::string> FindClang() { return FindCompiler("clang", "VPLAN_CLANG"); }

absl::StatusOr<std::string> FindFlang() { return FindCompiler("flang", "VPLAN_FLANG"); }

}  // namespace vplan
