// Reads what vplan-opt opens: C, C++ or Fortran source, LLVM IR, or plans.

#ifndef DRIVER_OPT_INPUT_H_
#define DRIVER_OPT_INPUT_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "driver/llvm/pipeline_flags.h"
#include "llvm/ADT/StringRef.h"

namespace vplan {

// It belongs to no LLVMContext, so it serves any number of jobs, on any thread.
struct Input {
  enum class Kind : uint8_t { kIr, kPlans };

  Kind kind;
  std::string name;      // For messages.
  std::string contents;  // IR as text or bitcode, or a plan file. Source is unoptimized IR by now.
  PipelineFlags pipeline_flags;
  std::string warnings;  // What clang said.
};

// "-" is standard input. The extension tells the kind of file; without a known
// one, the contents do. Source is compiled at -O3 unless `clang_flags` say
// otherwise. IR goes straight to the vectorizer, unless they name a level.
absl::StatusOr<Input> ReadInput(llvm::StringRef path, llvm::ArrayRef<std::string> clang_flags = {});

// Compiles `file` with a project's own flags, which must leave its output
// unsaid.
absl::StatusOr<Input> CompileSource(llvm::StringRef file, std::vector<std::string> clang_flags);

}  // namespace vplan

#endif  // DRIVER_OPT_INPUT_H_
