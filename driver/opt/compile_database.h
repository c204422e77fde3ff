#ifndef DRIVER_OPT_COMPILE_DATABASE_H_
#define DRIVER_OPT_COMPILE_DATABASE_H_

#include <vector>

#include "absl/status/statusor.h"
#include "driver/opt/compiler_command.h"
#include "llvm/ADT/StringRef.h"

namespace vplan {

// The C and C++ entries of the text of a compile_commands.json at `path`.
absl::StatusOr<std::vector<Compilation>> ParseCompileDatabase(llvm::StringRef text,
                                                              llvm::StringRef path);

}  // namespace vplan

#endif  // DRIVER_OPT_COMPILE_DATABASE_H_
