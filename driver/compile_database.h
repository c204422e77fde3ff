#ifndef DRIVER_COMPILE_DATABASE_H_
#define DRIVER_COMPILE_DATABASE_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "llvm/ADT/StringRef.h"

namespace vplan {

struct Compilation {
  std::string directory;  // Absolute, as the file is.
  std::string file;
  // Without the compiler, the file, and the flags that say what to write where.
  std::vector<std::string> flags;
};

// The C and C++ entries of the text of a compile_commands.json at `path`.
absl::StatusOr<std::vector<Compilation>> ParseCompileDatabase(llvm::StringRef text,
                                                              llvm::StringRef path);

// `path` as seen from `directory`, without "." or "..".
std::string ResolvePath(llvm::StringRef directory, llvm::StringRef path);

}  // namespace vplan

#endif  // DRIVER_COMPILE_DATABASE_H_
