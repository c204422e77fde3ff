// Link-time optimization vectorizes in another process than the one that was
// given the options, so they travel in the IR. That also puts them into the key
// of ThinLTO's cache.

#ifndef DRIVER_LLVM_CARRIED_OPTIONS_H_
#define DRIVER_LLVM_CARRIED_OPTIONS_H_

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

}  // namespace vplan

#endif  // DRIVER_LLVM_CARRIED_OPTIONS_H_
