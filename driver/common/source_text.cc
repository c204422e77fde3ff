#include "driver/common/source_text.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Regex.h"

namespace vplan {
namespace {

using llvm::StringRef;

constexpr size_t kNone = StringRef::npos;
constexpr size_t kLongestQuote = 60;
constexpr uint64_t kLargestSourceFile = uint64_t{64} << 20;

bool IsWord(char c) { return llvm::isAlnum(c) || c == '_' || !llvm::isASCII(c); }
bool Opens(char c) { return c == '(' || c == '['; }
bool Closes(char c) { return c == ')' || c == ']'; }
bool StartsWithStep(StringRef text) { return text.starts_with("++") || text.starts_with("--"); }
bool EndsWithStep(StringRef text) { return text.ends_with("++") || text.ends_with("--"); }
bool EndsWithOperand(StringRef text) {
  text = text.rtrim();
  return !text.empty() && (IsWord(text.back()) || Closes(text.back()));
}

// The length of the '.', '->' or '::' with which `text` starts or ends.
size_t LeadingSelector(StringRef text) {
  return text.starts_with("->") || text.starts_with("::") ? 2 : text.starts_with(".");
}
size_t TrailingSelector(StringRef text) {
  return text.ends_with("->") || text.ends_with("::") ? 2 : text.ends_with(".");
}

// Past the bracket that closes the one at `open`.
size_t SkipGroup(StringRef line, size_t open) {
  int depth = 0;
  for (size_t i = open; i < line.size(); ++i) {
    depth += Opens(line[i]) - Closes(line[i]);
    if (depth == 0) return i + 1;
  }
  return kNone;
}

// The bracket that opens the one before `end`.
size_t SkipGroupBack(StringRef line, size_t end) {
  int depth = 0;
  for (size_t i = end; i-- > 0;) {
    depth += Closes(line[i]) - Opens(line[i]);
    if (depth == 0) return i;
  }
  return kNone;
}

// The end of the operand at `i`: dereferences, then a name with its subscripts
// and calls.
size_t OperandEnd(StringRef line, size_t i) {
  const bool dereferenced = line.substr(i).starts_with("*");
  i = line.find_first_not_of(dereferenced ? "*+- " : "", i);
  while (i < line.size()) {
    if (IsWord(line[i])) {
      ++i;
    } else if (Opens(line[i])) {
      i = SkipGroup(line, i);
    } else {
      return dereferenced && StartsWithStep(line.substr(i)) ? i + 2 : i;
    }
  }
  return i;
}

// The start of the chain of names, members, subscripts and calls that ends at
// `i`.
size_t ChainStart(StringRef line, size_t i) {
  while (i != kNone && i > 0) {
    if (IsWord(line[i - 1])) {
      while (i > 0 && IsWord(line[i - 1])) --i;
      if (TrailingSelector(line.take_front(i)) == 0) break;
    } else if (Closes(line[i - 1])) {
      i = SkipGroupBack(line, i);
    } else if (const size_t selector = TrailingSelector(line.take_front(i))) {
      i -= selector;
    } else {
      break;
    }
  }
  return i;
}

StringRef Quote(StringRef line, size_t begin, size_t end) {
  if (begin == kNone || end == kNone || end - begin > kLongestQuote) return {};
  const StringRef text = line.slice(begin, end);
  return llvm::any_of(text, [](char c) { return IsWord(c) && !llvm::isDigit(c); }) ? text : "";
}

// The operand to the left of the operator at `position`.
StringRef LeftOperand(StringRef line, size_t position) {
  const StringRef before = line.take_front(position).rtrim();
  size_t begin = ChainStart(line, before.size() - (EndsWithStep(before) ? 2 : 0));
  if (begin == kNone) return {};
  // A '*' after a name declares a pointer.
  const StringRef prefix = line.take_front(begin).rtrim("*+-");
  const bool declares = EndsWithOperand(prefix) && !Closes(prefix.rtrim().back()) &&
                        !prefix.rtrim().ends_with("else");
  if (!declares && line[prefix.size()] == '*') begin = prefix.size();
  return Quote(line, begin, before.size());
}

// The operand at `position`, with the members that follow it.
StringRef RightOperand(StringRef line, size_t position) {
  size_t end = OperandEnd(line, position);
  while (end != kNone && LeadingSelector(line.substr(end)) != 0) {
    end = OperandEnd(line, end + LeadingSelector(line.substr(end)));
  }
  const bool member = TrailingSelector(line.take_front(position)) != 0;
  return Quote(line, member ? ChainStart(line, position) : position, end);
}

bool IsAssignment(StringRef line, size_t position) {
  const StringRef rest = line.substr(position);
  if (rest.starts_with("<<=") || rest.starts_with(">>=")) return true;
  if (rest.starts_with("=")) {
    return !rest.starts_with("==") &&
           (position == 0 || !StringRef("=!<>+-*/%&|^").contains(line[position - 1]));
  }
  return rest.size() > 1 && StringRef("+-*/%&|^").contains(rest[0]) && rest[1] == '=';
}

}  // namespace

StringRef AccessAt(StringRef line, unsigned column) {
  if (column == 0 || column > line.size()) return {};
  const size_t position = column - 1;
  if (IsAssignment(line, position)) return LeftOperand(line, position);
  if (StartsWithStep(line.substr(position))) {
    const StringRef after = line.substr(position + 2).ltrim();
    const bool prefix = !after.empty() && (IsWord(after[0]) || after[0] == '*' || after[0] == '(');
    return prefix ? RightOperand(line, line.size() - after.size()) : LeftOperand(line, position);
  }
  return RightOperand(line, position);
}

StringRef AssignedAt(StringRef line, unsigned column) {
  if (column == 0 || column > line.size()) return {};
  if (StartsWithStep(line.substr(column - 1))) return AccessAt(line, column);
  for (size_t i = column; i-- > 0 && !StringRef(";{}").contains(line[i]);) {
    if (IsAssignment(line, i)) return LeftOperand(line, i);
  }
  return {};
}

llvm::StringRef IndexAt(llvm::StringRef line, unsigned column) {
  static const llvm::Regex kStart("^for *\\(([^;=]*[ *&])?([A-Za-z_][A-Za-z_0-9]*) *=");
  llvm::SmallVector<llvm::StringRef> parts;
  return kStart.match(line.substr(column - 1), &parts) ? parts.back() : "";
}

std::vector<StringRef> AccessesIn(StringRef code, bool stores) {
  std::vector<StringRef> accesses;
  for (size_t i = 0; i < code.size(); ++i) {
    const StringRef before = code.take_front(i);
    const bool starts = code[i] == '*' ? !EndsWithOperand(before)
                                       : IsWord(code[i]) && !TrailingSelector(before) &&
                                             (i == 0 || !IsWord(code[i - 1]));
    const StringRef access = starts ? RightOperand(code, i) : "";
    if (!access.starts_with("*") && !access.ends_with("]") &&
        (access.ends_with(")") || (!access.contains("->") && !access.contains('[')))) {
      continue;
    }
    const size_t next = std::min(code.find_first_not_of(") ", i + access.size()), code.size());
    const bool steps = StartsWithStep(code.substr(next)) || EndsWithStep(before.rtrim("( "));
    const bool is_stored = steps || IsAssignment(code, next);
    const bool is_loaded = !is_stored || steps || code[next] != '=';
    if ((stores ? is_stored : is_loaded) && !llvm::is_contained(accesses, access))
      accesses.push_back(access);
  }
  return accesses;
}

StringRef SourceFiles::Line(StringRef path, unsigned number) {
  const llvm::ArrayRef<StringRef> lines = Lines(path);
  return number >= 1 && number <= lines.size() ? lines[number - 1] : "";
}

llvm::ArrayRef<StringRef> SourceFiles::Lines(StringRef path) {
  const auto [entry, is_new] = files_.try_emplace(path);
  File& file = entry->second;
  // Debug information may name anything, and reading a pipe or a device could
  // take for ever.
  llvm::sys::fs::file_status status;
  if (is_new && !llvm::sys::fs::status(path, status) && llvm::sys::fs::is_regular_file(status) &&
      status.getSize() <= kLargestSourceFile) {
    if (auto buffer = llvm::MemoryBuffer::getFile(path)) {
      file.buffer = std::move(*buffer);
      // As for clang, LF, CRLF and a bare CR each end a line.
      for (StringRef text : llvm::split(file.buffer->getBuffer(), '\n')) {
        text.consume_back("\r");
        do {
          file.lines.push_back(text.split('\r').first);
          text = text.drop_front(file.lines.back().size());
        } while (text.consume_front("\r"));
      }
    }
  }
  return file.lines;
}

}  // namespace vplan
