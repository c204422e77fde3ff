// Puts a refusal into the words of the source.

#ifndef DRIVER_COMMON_REFUSAL_TEXT_H_
#define DRIVER_COMMON_REFUSAL_TEXT_H_

#include <string>

#include "driver/common/source_text.h"
#include "vplan/ir/refusal.h"

namespace vplan {

// "the store to 'out[i]' (13:14) feeds ...". `file` is the loop's. The
// instructions that the subjects come from, if any, must still exist.
std::string DescribeRefusal(const Refusal& refusal, llvm::StringRef file, SourceFiles& sources);

// "a store feeds ...": the same for all loops that are refused for one reason.
std::string GeneralizeRefusal(const Refusal& refusal);

// In the note of a guard, "at 3:9" becomes "to 'a[i]' (3:9)".
std::string QuoteAccesses(llvm::StringRef note, llvm::StringRef path, SourceFiles& sources);

}  // namespace vplan

#endif  // DRIVER_COMMON_REFUSAL_TEXT_H_
