#include "driver/opt/compile_database.h"

#include "driver/common/errors.h"
#include "driver/common/files.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/StringSaver.h"
#include "vplan/text/brackets.h"

namespace vplan {
namespace {

using llvm::StringRef;

bool IsSource(StringRef file) {
  return llvm::is_contained({".c", ".cc", ".cpp", ".cxx", ".c++"},
                            llvm::sys::path::extension(file).lower());
}

std::optional<std::vector<std::string>> WordsOf(const llvm::json::Object& entry) {
  std::vector<std::string> words;
  if (const llvm::json::Array* arguments = entry.getArray("arguments")) {
    for (const llvm::json::Value& argument : *arguments) {
      if (!argument.getAsString()) return std::nullopt;
      words.push_back(argument.getAsString()->str());
    }
  } else if (const std::optional<StringRef> command = entry.getString("command")) {
    llvm::BumpPtrAllocator allocator;
    llvm::StringSaver saver(allocator);
    llvm::SmallVector<const char*> tokens;
    llvm::cl::TokenizeGNUCommandLine(*command, saver, tokens);
    words.assign(tokens.begin(), tokens.end());
  }
  return words.empty() ? std::nullopt : std::optional(words);
}

}  // namespace

absl::StatusOr<std::vector<Compilation>> ParseCompileDatabase(StringRef text, StringRef path) {
  if (FindDeepNesting(text, Syntax::kJson)) return BadFile(path, "brackets nest too deeply");
  llvm::Expected<llvm::json::Value> json = llvm::json::parse(WithoutByteOrderMark(text));
  if (!json) return BadFile(path, "invalid JSON: " + llvm::toString(json.takeError()));
  if (!json->getAsArray()) return BadFile(path, "expected a list of commands");

  llvm::SmallString<128> home = llvm::sys::path::parent_path(path);
  std::ignore = llvm::sys::fs::make_absolute(home);
  std::vector<Compilation> compilations;
  for (const auto [index, value] : llvm::enumerate(*json->getAsArray())) {
    const llvm::json::Object* entry = value.getAsObject();
    const auto words = entry ? WordsOf(*entry) : std::nullopt;
    if (!words || !entry->getString("directory") || !entry->getString("file")) {
      return BadFile(path, "entry " + llvm::Twine(index + 1) +
                               " needs 'directory', 'file', and 'command' or 'arguments'");
    }
    const std::string directory = ResolvePath(home, *entry->getString("directory"));
    const std::string file = ResolvePath(directory, *entry->getString("file"));
    if (IsSource(file)) compilations.push_back(ReadCommand(*words, directory, file));
  }
  return compilations;
}

}  // namespace vplan
