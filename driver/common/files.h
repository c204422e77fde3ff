// Errors name the file.

#ifndef DRIVER_COMMON_FILES_H_
#define DRIVER_COMMON_FILES_H_

#include <string>

#include "absl/status/statusor.h"
#include "llvm/ADT/StringRef.h"

namespace vplan {

inline constexpr size_t kMaxFileBytes = size_t{256} << 20;

// "-" is standard input.
absl::StatusOr<std::string> ReadFile(llvm::StringRef path);

// Replaces a file only by a complete one. A device, a pipe or "-", which is
// standard output, is written directly.
absl::Status WriteFile(llvm::StringRef path, llvm::StringRef contents);

// `path` as seen from `directory`, without "." or "..". Links keep their names,
// unless a ".." leads out of one.
std::string ResolvePath(llvm::StringRef directory, llvm::StringRef path);

// It is removed, with all that it holds, when this object goes.
class TemporaryDirectory {
 public:
  TemporaryDirectory();
  TemporaryDirectory(const TemporaryDirectory&) = delete;
  TemporaryDirectory& operator=(const TemporaryDirectory&) = delete;
  ~TemporaryDirectory();

  // Whether it could be made.
  const absl::Status& status() const { return status_; }
  // An absolute path.
  std::string PathOf(llvm::StringRef name) const { return path_ + "/" + name.str(); }

 private:
  absl::Status status_;
  std::string path_;
};

// What messages call the file.
inline llvm::StringRef InputName(llvm::StringRef path) { return path == "-" ? "<stdin>" : path; }

llvm::StringRef WithoutByteOrderMark(llvm::StringRef text);

}  // namespace vplan

#endif  // DRIVER_COMMON_FILES_H_
