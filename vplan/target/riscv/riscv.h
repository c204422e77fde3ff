#ifndef VPLAN_TARGET_RISCV_RISCV_H_
#define VPLAN_TARGET_RISCV_RISCV_H_

#include "vplan/target/forms.h"

namespace vplan {

llvm::ArrayRef<MachineForm> RiscVForms();

}  // namespace vplan

#endif  // VPLAN_TARGET_RISCV_RISCV_H_
