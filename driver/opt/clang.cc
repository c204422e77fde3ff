#include "driver/opt/clang.h"

#include <cstdlib>

#include "driver/common/errors.h"
#include "driver/opt/subprocess.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Program.h"

namespace vplan {
namespace {

absl::StatusOr<std::string> CheckVersion(const std::string& path) {
  const std::string wanted = std::to_string(LLVM_VERSION_MAJOR);
  const absl::StatusOr<ProgramResult> result = RunProgram({path, "--version"});
  if (!result.ok()) return result.status();
  const llvm::StringRef first_line = llvm::StringRef(result->output).split('\n').first;
  if (first_line.contains("clang version " + wanted + ".")) return path;
  return BadInput("VPlan needs clang " + wanted + ", but " + path + " is '" + first_line +
                  "'. Install clang-" + wanted + ", or set VPLAN_CLANG to it");
}

}  // namespace

absl::StatusOr<std::string> FindClang() {
  if (const char* name = std::getenv("VPLAN_CLANG"); name && *name) {
    const llvm::ErrorOr<std::string> path = llvm::sys::findProgramByName(name);
    if (path && llvm::sys::fs::can_execute(*path)) return CheckVersion(*path);
    return BadInput("VPLAN_CLANG names '" + llvm::Twine(name) + "', which is not a program");
  }
  const std::string own = VPLAN_LLVM_BIN_DIR "/clang";
  if (llvm::sys::fs::can_execute(own)) return own;
  const std::string versioned = "clang-" + std::to_string(LLVM_VERSION_MAJOR);
  for (const std::string& name : {versioned, std::string("clang")}) {
    if (const auto path = llvm::sys::findProgramByName(name)) return CheckVersion(*path);
  }
  return BadInput("there is no clang. Install " + versioned + ", or set VPLAN_CLANG to it");
}

}  // namespace vplan
