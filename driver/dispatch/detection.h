// The code by which a program learns the level of its processor.

#ifndef DRIVER_DISPATCH_DETECTION_H_
#define DRIVER_DISPATCH_DETECTION_H_

#include "llvm/IR/IRBuilder.h"

namespace vplan {

// Loads the rank of the highest `DispatchLevel` that the processor has, the operating system has
// enabled, and the environment variable VPLAN_MAX_LEVEL allows.
//
// The first call gives the module a constructor that finds this out. It runs before the program's
// own, and the linker keeps one for each executable or shared library. Whatever runs earlier still
// sees 0, and so takes the baseline code.
llvm::Value* LoadRank(llvm::IRBuilderBase& builder);

}  // namespace vplan

#endif  // DRIVER_DISPATCH_DETECTION_H_
