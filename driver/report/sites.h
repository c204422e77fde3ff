// What a build under the option `record` and the reader of its run agree on.

#ifndef DRIVER_REPORT_SITES_H_
#define DRIVER_REPORT_SITES_H_

#include "llvm/ADT/StringRef.h"
#include "llvm/ADT/Twine.h"
#include "llvm/Support/xxhash.h"

namespace vplan {

// In the line table, the code of a loop lies in a file of this name and the loop's id.
inline constexpr llvm::StringLiteral kLoopFilePrefix = "vplan-loop-";

enum class SiteKind : char { kRun = 'r', kExit = 'x', kSideExit = 's', kFailedGuard = 'g' };

// The number under which the program counts an event. The runtime uses the bits that are 0.
inline uint64_t SiteOf(llvm::StringRef loop_id, SiteKind kind, llvm::StringRef what = "") {
  return llvm::xxh3_64bits((loop_id + llvm::Twine(static_cast<char>(kind)) + what).str()) >> 9 << 8;
}

}  // namespace vplan

#endif  // DRIVER_REPORT_SITES_H_
