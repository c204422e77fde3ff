#include "vplan/text/brackets.h"

namespace vplan {

std::optional<size_t> FindDeepNesting(llvm::StringRef text, Syntax syntax) {
  int depth = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (c == '"') {
      while (++i < text.size() && text[i] != '"') i += syntax == Syntax::kJson && text[i] == '\\';
    } else if (c == ';' && syntax == Syntax::kIr) {
      i = std::min(text.find_first_of("\r\n", i), text.size());
    } else if (c == '(' || c == '[' || c == '{' || c == '<') {
      if (++depth > kMaxBracketDepth) return i;
    } else if (c == ')' || c == ']' || c == '}' || c == '>') {
      depth = std::max(depth - 1, 0);
    }
  }
  return std::nullopt;
}

}  // namespace vplan
