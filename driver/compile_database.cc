#include "driver/compile_database.h"

#include "driver/errors.h"
#include "driver/files.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/StringSaver.h"
#include "vplan/text/brackets.h"

namespace vplan {
namespace {

using llvm::StringRef;

bool IsAnyOf(StringRef word, std::initializer_list<StringRef> words) {
  return llvm::is_contained(words, word);
}

bool IsSource(StringRef file) {
  return IsAnyOf(llvm::sys::path::extension(file).lower(), {".c", ".cc", ".cpp", ".cxx", ".c++"});
}

// Reporting must not write into the build, stop at a warning, or rename the source files.
bool IsDropped(StringRef flag) {
  const std::initializer_list<StringRef> prefixes = {"-M",
                                                     "-Wp,-M",
                                                     "-Werror",
                                                     "-flto",
                                                     "-save-temps",
                                                     "--save-temps",
                                                     "-fdebug-compilation-dir=",
                                                     "-fdebug-prefix-map=",
                                                     "-ffile-compilation-dir=",
                                                     "-ffile-prefix-map="};
  return IsAnyOf(flag, {"-c", "-S", "-E", "--", "-ftime-trace", "-fsave-optimization-record"}) ||
         llvm::any_of(prefixes, [&](StringRef prefix) { return flag.starts_with(prefix); }) ||
         (flag.starts_with("-o") && !flag.starts_with("-obj"));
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

std::vector<std::string> FlagsOf(llvm::ArrayRef<std::string> words, const Compilation& entry) {
  if (words.size() > 1 &&
      IsAnyOf(llvm::sys::path::filename(words[0]), {"ccache", "sccache", "distcc"})) {
    words.consume_front();
  }
  std::vector<std::string> flags;
  if (llvm::sys::path::filename(words.consume_front()).contains("++")) {
    flags.emplace_back("--driver-mode=g++");
  }
  while (!words.empty()) {
    const std::string& word = words.consume_front();
    if (IsAnyOf(word, {"-o", "-MF", "-MT", "-MQ", "-MJ"}) && !words.empty()) {
      words.consume_front();
    } else if (word.starts_with("@")) {
      flags.push_back("@" + ResolvePath(entry.directory, word.substr(1)));
    } else if (!IsDropped(word) && ResolvePath(entry.directory, word) != entry.file) {
      flags.push_back(word);
    }
  }
  return flags;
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
    Compilation compilation = {.directory = ResolvePath(home, *entry->getString("directory"))};
    compilation.file = ResolvePath(compilation.directory, *entry->getString("file"));
    compilation.flags = FlagsOf(*words, compilation);
    if (IsSource(compilation.file)) compilations.push_back(std::move(compilation));
  }
  return compilations;
}

std::string ResolvePath(StringRef directory, StringRef path) {
  llvm::SmallString<128> result = path;
  llvm::sys::path::make_absolute(directory, result);
  llvm::sys::path::remove_dots(result, /*remove_dot_dot=*/true);
  return result.str().str();
}

}  // namespace vplan
