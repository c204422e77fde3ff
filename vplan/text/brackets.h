#ifndef VPLAN_TEXT_BRACKETS_H_
#define VPLAN_TEXT_BRACKETS_H_

#include <optional>

#include "llvm/ADT/StringRef.h"

namespace vplan {

// LLVM's parsers of IR and JSON recurse on brackets, so deeper text is refused.
inline constexpr int kMaxBracketDepth = 256;

enum class Syntax : uint8_t { kIr, kJson };

// The offset of the first bracket that is too deep, if any.
std::optional<size_t> FindDeepNesting(llvm::StringRef text, Syntax syntax);

}  // namespace vplan

#endif  // VPLAN_TEXT_BRACKETS_H_
