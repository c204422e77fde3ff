// Link-time optimization vectorizes in another process than the one that was
// given the options, so they travel in the IR, as does the wish for remarks. That
// also puts them into the key of ThinLTO's cache.

#ifndef DRIVER_LLVM_CARRIED_OPTIONS_H_
#define DRIVER_LLVM_CARRIED_OPTIONS_H_

#include <compare>
#include <string>

#include "driver/common/options.h"

namespace llvm {
class Function;
class PassBuilder;
}  // namespace llvm

namespace vplan {

// Makes the pipelines that precede a link record `options` in the IR. A full
// link warns if its `no-read-ahead` comes too late.
void CarryOptionsToLink(const Options& options, llvm::PassBuilder& builder);

// The options that `function` was compiled with, as text. They include
// `no-read-ahead` if any code that may have been inlined into it had that.
std::string CarriedOptions(const llvm::Function& function);

// Which of VPlan's remarks someone asked for, as with -Rpass and -Rpass-missed.
struct WantedRemarks {
  bool vectorized = false;
  bool missed = false;

  auto operator<=>(const WantedRemarks&) const = default;
};

// Those that `function` was compiled with, and that this process would not print by itself.
WantedRemarks CarriedRemarks(const llvm::Function& function);

}  // namespace vplan

#endif  // DRIVER_LLVM_CARRIED_OPTIONS_H_
