#ifndef DRIVER_LLVM_BUILD_CACHES_H_
#define DRIVER_LLVM_BUILD_CACHES_H_

#include <optional>

#include "llvm/ADT/StringRef.h"

namespace vplan {

// The name of a cache that will keep the output of this process under a key
// that leaves out VPLAN_OPTIONS. There is none under vplan-clang, which adds the
// variable to the keys.
std::optional<llvm::StringRef> CacheThatIgnoresEnvironment();

}  // namespace vplan

#endif  // DRIVER_LLVM_BUILD_CACHES_H_
