#include "driver/common/macro_text.h"

#include "driver/common/files.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

namespace vplan {
namespace {

using llvm::StringRef;

constexpr size_t kMostFiles = 64;
constexpr size_t kLongestExpansion = 4096;
constexpr int kMostLevels = 8;
constexpr size_t kMostLinesOfUse = 8;

bool IsWord(char c) { return llvm::isAlnum(c) || c == '_'; }

// Takes "(a, f(b, c))" from the front of `text`.
std::optional<std::vector<StringRef>> TakeArguments(StringRef& text) {
  const StringRef list = text.ltrim();
  if (!list.starts_with("(")) return std::nullopt;
  std::vector<StringRef> arguments;
  int depth = 0;
  for (size_t i = 0, start = 1; i < list.size(); ++i) {
    depth += (list[i] == '(') - (list[i] == ')');
    if (depth == 0 || (depth == 1 && list[i] == ',')) {
      arguments.push_back(list.slice(start, i).trim());
      start = i + 1;
    }
    if (depth == 0) {
      text = list.drop_front(i + 1);
      return arguments;
    }
  }
  return std::nullopt;
}

class Macros {
 public:
  Macros(StringRef path, unsigned line, SourceFiles& sources) {
    std::vector<std::string> paths = {path.str()};
    for (size_t i = 0; i < paths.size() && i < kMostFiles; ++i) {
      const llvm::ArrayRef<StringRef> lines = sources.Lines(paths[i]);
      // The last definition before the use is the one that holds.
      for (size_t at = i == 0 ? std::min<size_t>(line, lines.size()) : lines.size(); at-- > 0;) {
        StringRef text = lines[at].ltrim();
        if (!text.consume_front("#")) continue;
        text = text.ltrim();
        if (text.consume_front("define")) {
          definitions_.try_emplace(text.ltrim().take_while(IsWord), lines.drop_front(at));
        } else if (text.consume_front("include") && text.ltrim().starts_with("\"")) {
          std::string header = ResolvePath(llvm::sys::path::parent_path(paths[i]),
                                           text.split('"').second.split('"').first);
          if (!llvm::is_contained(paths, header)) paths.push_back(std::move(header));
        }
      }
    }
  }

  // Expands the use at the front of `text`, and drops it.
  std::optional<std::string> Take(StringRef& text, int level = 0) const {
    const StringRef name = text.take_while(IsWord);
    const auto found = definitions_.find(name);
    if (found == definitions_.end() || level == kMostLevels) return std::nullopt;
    std::string definition;
    for (StringRef line : found->second) {
      const bool goes_on = (line = line.rtrim()).consume_back("\\");
      definition += line.trim().str() + " ";
      if (!goes_on) break;
    }
    StringRef body = StringRef(definition).split("define").second.ltrim().drop_front(name.size());
    StringRef rest = text.drop_front(name.size());
    // A constant reads better under its name.
    if (!body.starts_with("(") && body.find_first_of("[*") == StringRef::npos &&
        !body.contains("->"))
      return std::nullopt;
    std::vector<StringRef> parameters;
    std::vector<StringRef> arguments;
    if (body.starts_with("(")) {
      parameters = TakeArguments(body).value_or(parameters);
      arguments = TakeArguments(rest).value_or(arguments);
      if (parameters.empty() || parameters.size() != arguments.size()) return std::nullopt;
    }
    text = rest;
    return Expand(Substitute(body.trim(), parameters, arguments), level + 1);
  }

 private:
  static std::string Substitute(StringRef body, llvm::ArrayRef<StringRef> parameters,
                                llvm::ArrayRef<StringRef> arguments) {
    std::string result;
    while (!body.empty() && result.size() < kLongestExpansion) {
      StringRef word = body.take_front(std::max<size_t>(body.take_while(IsWord).size(), 1));
      body = body.drop_front(word.size());
      if (const auto* found = llvm::find(parameters, word); found != parameters.end()) {
        word = arguments[found - parameters.begin()];
        const StringRef before = StringRef(result).drop_back(!result.empty());
        const bool is_index = before.ends_with("[") && body.starts_with(")]");
        const bool is_simple = AccessAt(word, 1) == word && !word.starts_with("*");
        // A macro's parentheses are no part of what the user wrote.
        if (result.ends_with('(') && (before.empty() || !IsWord(before.back())) &&
            (is_simple || is_index) && body.consume_front(")")) {
          result.pop_back();
        }
      }
      result += word;
    }
    return result;
  }

  std::string Expand(StringRef text, int level) const {
    std::string result;
    while (!text.empty() && result.size() < kLongestExpansion) {
      if (const std::optional<std::string> expansion = Take(text, level)) {
        result += *expansion;
        continue;
      }
      const size_t size = std::max<size_t>(text.take_while(IsWord).size(), 1);
      result += text.take_front(size);
      text = text.drop_front(size);
    }
    return result;
  }

  llvm::StringMap<llvm::ArrayRef<StringRef>> definitions_;  // Each with the lines after it.
};

}  // namespace

std::optional<std::string> ExpansionAt(StringRef path, unsigned line, unsigned column,
                                       SourceFiles& sources) {
  const StringRef first = sources.Line(path, line);
  if (column == 0 || column > first.size()) return std::nullopt;
  const bool starts_here = IsWord(first[column - 1]);
  std::string use = (starts_here ? first.drop_front(column - 1) : AccessAt(first, column)).str();
  // Most accesses are plain, and need no search for a definition.
  const StringRef name = StringRef(use).take_while(IsWord);
  if (name.empty() ||
      (name.upper() != name && !StringRef(use).substr(name.size()).ltrim().starts_with("(")))
    return std::nullopt;
  for (unsigned next = 1; starts_here && next < kMostLinesOfUse; ++next)
    use += " " + sources.Line(path, line + next).trim().str();
  StringRef rest = use;
  const std::optional<std::string> expansion = Macros(path, line, sources).Take(rest);
  return !expansion || starts_here ? expansion : *expansion + rest.str() + " =";
}

}  // namespace vplan
