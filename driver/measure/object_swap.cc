#include "driver/measure/object_swap.h"

#include <filesystem>
#include <thread>

#include "driver/common/errors.h"
#include "driver/common/files.h"
#include "driver/measure/shell.h"
#include "llvm/Support/FileSystem.h"

namespace vplan {
namespace {

namespace fs = std::filesystem;

std::string SavedName(const std::string& object) { return object + ".vplan-saved"; }

}  // namespace

ObjectSwap::ObjectSwap(std::string directory, std::string command)
    : directory_(std::move(directory)), command_(std::move(command)) {
  if (!command_.empty()) return;
  auto has = [&](const char* name) { return llvm::sys::fs::exists(directory_ + "/" + name); };
  if (UsesNinja()) {
    command_ = "ninja -k 0 -C " + Quote(directory_);
  } else if (has("Makefile") || has("makefile") || has("GNUmakefile")) {
    command_ = "make --no-print-directory -k -j" +
               std::to_string(std::max(std::thread::hardware_concurrency(), 1U)) + " -C " +
               Quote(directory_);
  }
}

ObjectSwap::~ObjectSwap() {
  for (const std::string& object : replaced_) Restore(object);
  // The first build has told of any failure.
  if (!replaced_.empty()) Link().IgnoreError();
}

bool ObjectSwap::UsesNinja() const { return llvm::sys::fs::exists(directory_ + "/build.ninja"); }

absl::Status ObjectSwap::Build(llvm::ArrayRef<std::string> objects) {
  for (const std::string& object : objects) Restore(object);
  const std::string failure = RunInShell(command_);
  return failure.empty() ? absl::OkStatus() : BadInput("'" + command_ + "' " + failure);
}

// Make links an object that is new. Ninja would compile it again, and is told to link in `Link`.
absl::Status ObjectSwap::Replace(const std::string& object, const std::string& replacement) {
  std::error_code error;
  const fs::file_time_type time = fs::last_write_time(object, error);
  if (!error) fs::rename(object, SavedName(object), error);
  if (!error) replaced_.push_back(object);
  if (!error) fs::copy_file(replacement, object, error);
  if (!error && UsesNinja()) fs::last_write_time(object, time, error);
  return error ? BadFile(object, "cannot replace it: " + error.message()) : absl::OkStatus();
}

void ObjectSwap::Restore(const std::string& object) {
  std::error_code error;
  fs::rename(SavedName(object), object, error);
  if (!error && !UsesNinja()) fs::last_write_time(object, fs::file_time_type::clock::now(), error);
}

absl::Status ObjectSwap::Link() {
  const TemporaryDirectory scratch;
  const std::string log = scratch.PathOf("log");
  // CMake and Meson both have this word in the names of the rules that link.
  const std::string unlink =
      UsesNinja()
          ? "(cd " + Quote(directory_) + " && ninja -t clean -r $(ninja -t rules | grep -i link)); "
          : "";
  const std::string failure = RunInShell("exec >" + Quote(log) + " 2>&1; " + unlink + command_);
  if (failure.empty()) return absl::OkStatus();
  return BadInput("'" + command_ + "' " + failure + ":\n" +
                  llvm::StringRef(ReadFile(log).value_or("")).rtrim());
}

}  // namespace vplan
