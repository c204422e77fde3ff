#ifndef DRIVER_OPT_CLANG_H_
#define DRIVER_OPT_CLANG_H_

#include <string>

#include "absl/status/statusor.h"

namespace vplan {

// The path of $VPLAN_CLANG, or else of the clang that belongs to our LLVM, or
// else of one on PATH. One of another major version is an error.
absl::StatusOr<std::string> FindClang();

// The same for flang, and $VPLAN_FLANG.
absl::StatusOr<std::string> FindFlang();

}  // namespace vplan

#endif  // DRIVER_OPT_CLANG_H_
