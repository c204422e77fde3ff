#include "driver/nesting.h"

namespace vplan {

std::optional<size_t> FindDeepNesting(llvm::StringRef text, Syntax syntax) {
  int depth = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '"') {
      while (++i < text.size() && text[i] != '"') i += syntax == Syntax::kJson && text[i] == '\\';
    } else if (text[i] == ';' && syntax == Syntax::kIr) {
      i = std::min(text.find_first_of("\r\n", i), text.size());
    } else if (llvm::StringRef("([{<").contains(text[i])) {
      if (++depth > kMaxBracketDepth) return i;
    } else if (llvm::StringRef(")]}>").contains(text[i])) {
      depth = std::max(depth - 1, 0);
    }
  }
  return std::nullopt;
}

}  // namespace vplan
