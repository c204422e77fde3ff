// All the code of a macro has the position of its use, and the vectorizer has no preprocessor to
// ask. This expands macros well enough to quote them: it ignores conditions, `#` and `##`.

#ifndef DRIVER_COMMON_MACRO_TEXT_H_
#define DRIVER_COMMON_MACRO_TEXT_H_

#include <optional>
#include <string>

#include "driver/common/source_text.h"

namespace vplan {

// What the macro at a debug location stands for: the one that starts there, or to which the
// assignment there assigns. None unless the file defines it, or a header that it includes in
// quotes.
std::optional<std::string> ExpansionAt(llvm::StringRef path, unsigned line, unsigned column,
                                       SourceFiles& sources);

}  // namespace vplan

#endif  // DRIVER_COMMON_MACRO_TEXT_H_
