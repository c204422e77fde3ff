#ifndef VPLAN_TARGET_AARCH64_AARCH64_H_
#define VPLAN_TARGET_AARCH64_AARCH64_H_

#include "vplan/target/forms.h"

namespace vplan {

llvm::ArrayRef<MachineForm> AArch64Forms();

}  // namespace vplan

#endif  // VPLAN_TARGET_AARCH64_AARCH64_H_
