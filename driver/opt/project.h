// Runs a job on each file of a project.

#ifndef DRIVER_OPT_PROJECT_H_
#define DRIVER_OPT_PROJECT_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "driver/opt/compiler_command.h"
#include "driver/opt/examination.h"

namespace vplan {

inline constexpr char kProfileName[] = "vplan.profile";

// `path` is a compile_commands.json or its directory. A directory without one may have a profile
// that holds the commands.
absl::StatusOr<std::vector<Compilation>> ReadProject(llvm::StringRef path);
std::string DirectoryOfProject(llvm::StringRef path);

// Calls `work` with each index, in parallel. A line goes to `progress` as each file is done, and
// then what `work` returned.
void ForEachFile(llvm::ArrayRef<Compilation> compilations, llvm::StringRef prefix,
                 llvm::raw_ostream& progress, llvm::function_ref<std::string(size_t)> work);

// Calls `compile` with the flags of `compilation` and then `clang_flags`; a command that names no
// level gets -O3. While its error blames some of the first, they are dropped and it is called
// again. Returns those.
using Compiler = llvm::function_ref<absl::Status(std::vector<std::string> flags)>;
absl::StatusOr<std::vector<std::string>> CompileWithAcceptedFlags(
    Compilation& compilation, llvm::ArrayRef<std::string> clang_flags, Compiler compile);

// The build's options decide what becomes of a loop, but not what the report prints or writes.
absl::StatusOr<Options> OptionsFor(const Compilation& compilation, const Options& own);

// Files are compiled in parallel, so the job must have no observers. Their traces go into the
// directory `traces`, if `questions` ask for them.
Report ReportOnProject(llvm::ArrayRef<Compilation> compilations,
                       llvm::ArrayRef<std::string> clang_flags, const Job& job,
                       const Questions& questions, llvm::StringRef traces,
                       llvm::raw_ostream& progress);

}  // namespace vplan

#endif  // DRIVER_OPT_PROJECT_H_
