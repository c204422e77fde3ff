// The processors for which the option `dispatch` can give a loop a version.

#ifndef DRIVER_COMMON_DISPATCH_LEVELS_H_
#define DRIVER_COMMON_DISPATCH_LEVELS_H_

#include <array>
#include <cstdint>

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/TargetParser/Triple.h"

namespace vplan {

// The words in which a processor and its operating system say what may be used.
// x86-64: ECX of CPUID leaf 1, EBX and ECX of leaf 7, ECX of leaf 0x80000001, and XCR0.
// AArch64: AT_HWCAP and AT_HWCAP2.
using Capabilities = std::array<uint32_t, 5>;

// A level has all that the lower ones of its architecture have. `features` and `needs` hold only
// what it adds.
struct DispatchLevel {
  llvm::StringLiteral name;
  llvm::Triple::ArchType arch;
  unsigned rank;  // The baseline is 0.
  bool is_default;
  llvm::StringLiteral cpu;  // Whose costs it is planned with, unless the user has named one.
  llvm::StringLiteral features;
  Capabilities needs;
};

// Those of an architecture are in the order of their ranks.
llvm::ArrayRef<DispatchLevel> DispatchLevels();

}  // namespace vplan

#endif  // DRIVER_COMMON_DISPATCH_LEVELS_H_
