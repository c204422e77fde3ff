#include "driver/common/files.h"

#include <unistd.h>

#include "driver/common/errors.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/raw_ostream.h"

namespace vplan {
namespace {

namespace fs = llvm::sys::fs;

std::error_code WriteTo(int descriptor, bool close, llvm::StringRef contents) {
  llvm::raw_fd_ostream stream(descriptor, close, /*unbuffered=*/true);
  stream << contents;
  if (close) stream.close();
  const std::error_code error = stream.error();
  stream.clear_error();
  return error;
}

std::error_code Replace(llvm::StringRef path, llvm::StringRef contents) {
  fs::file_status status;
  const bool exists = !fs::status(path, status);
  int descriptor = -1;
  if (exists && !fs::is_regular_file(status)) {
    if (std::error_code error = fs::openFileForWrite(path, descriptor, fs::CD_OpenExisting)) {
      return error;
    }
    return WriteTo(descriptor, /*close=*/true, contents);
  }

  // A link stays a link.
  llvm::SmallString<128> destination;
  if (!exists || fs::real_path(path, destination)) destination = path;
  const llvm::SmallString<128> directory = llvm::sys::path::parent_path(destination);
  llvm::SmallString<128> temporary;
  std::error_code error;
  // createUniqueFile would also replace each '%' in the directory's name.
  constexpr int kTries = 100;
  for (int i = 0; i < kTries && (i == 0 || error == std::errc::file_exists); ++i) {
    llvm::SmallString<32> name;
    fs::createUniquePath(".vplan-%%%%%%%%.tmp", name, /*MakeAbsolute=*/false);
    temporary = directory;
    llvm::sys::path::append(temporary, name);
    error = fs::openFileForWrite(temporary, descriptor, fs::CD_CreateNew);
  }
  if (error) return error;
  error = WriteTo(descriptor, /*close=*/true, contents);
  if (!error && exists) error = fs::setPermissions(temporary, status.permissions());
  if (!error) error = fs::rename(temporary, destination);
  if (error) std::ignore = fs::remove(temporary);
  return error;
}

}  // namespace

absl::StatusOr<std::string> ReadFile(llvm::StringRef path) {
  auto fail = [&](const llvm::Twine& why) { return BadFile(InputName(path), why); };
  auto too_large = [&] {
    return fail("the file is larger than the limit of " + llvm::Twine(kMaxFileBytes >> 20) +
                " MiB");
  };
  int descriptor = STDIN_FILENO;
  if (path != "-") {
    if (std::error_code error = fs::openFileForRead(path, descriptor)) {
      return fail("cannot read it: " + error.message());
    }
  }
  const llvm::scope_exit closer([&] {
    if (path != "-") ::close(descriptor);
  });
  fs::file_status status;
  if (!fs::status(descriptor, status) && status.getSize() > kMaxFileBytes) return too_large();

  std::string contents;
  std::vector<char> chunk(size_t{1} << 16);
  while (true) {
    llvm::Expected<size_t> size = fs::readNativeFile(descriptor, chunk);
    if (!size) return fail("cannot read it: " + llvm::toString(size.takeError()));
    if (*size == 0) return contents;
    if (contents.size() + *size > kMaxFileBytes) return too_large();
    contents.append(chunk.data(), *size);
  }
}

absl::Status WriteFile(llvm::StringRef path, llvm::StringRef contents) {
  // Where standard output is a file, its other name must not replace that file.
  const bool standard = path == "-" || path == "/dev/stdout";
  const std::error_code error =
      standard ? WriteTo(STDOUT_FILENO, /*close=*/false, contents) : Replace(path, contents);
  if (!error) return absl::OkStatus();
  return BadFile(path == "-" ? "<stdout>" : path, "cannot write it: " + error.message());
}

std::string ResolvePath(llvm::StringRef directory, llvm::StringRef path) {
  llvm::SmallString<128> absolute = path;
  llvm::sys::path::make_absolute(directory, absolute);
  llvm::SmallString<128> plain = absolute;
  llvm::sys::path::remove_dots(plain, /*remove_dot_dot=*/true);
  llvm::SmallString<128> real;
  const bool misleads =
      plain != absolute && !fs::equivalent(plain, absolute) && !fs::real_path(absolute, real);
  return std::string(misleads ? real : plain);
}

TemporaryDirectory::TemporaryDirectory() {
  llvm::SmallString<128> path;
  if (std::error_code error = fs::createUniqueDirectory("vplan", path)) {
    status_ = BadInput("cannot make a temporary directory: " + error.message());
    return;
  }
  std::ignore = fs::make_absolute(path);
  path_ = std::string(path);
}

TemporaryDirectory::~TemporaryDirectory() {
  if (status_.ok()) std::ignore = fs::remove_directories(path_);
}

llvm::StringRef WithoutByteOrderMark(llvm::StringRef text) {
  text.consume_front("\xEF\xBB\xBF");
  return text;
}

}  // namespace vplan
