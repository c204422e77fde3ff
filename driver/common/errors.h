#ifndef DRIVER_COMMON_ERRORS_H_
#define DRIVER_COMMON_ERRORS_H_

#include <string>

#include "absl/status/status.h"
#include "llvm/ADT/Twine.h"

namespace vplan {

inline absl::Status BadInput(const llvm::Twine& message) {
  return absl::InvalidArgumentError(message.str());
}

inline absl::Status BadFile(llvm::StringRef file, const llvm::Twine& message) {
  return BadInput(file + ": " + message);
}

inline std::string MessageOf(const absl::Status& status) { return std::string(status.message()); }

}  // namespace vplan

#endif  // DRIVER_COMMON_ERRORS_H_
