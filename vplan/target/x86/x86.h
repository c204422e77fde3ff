#ifndef VPLAN_TARGET_X86_X86_H_
#define VPLAN_TARGET_X86_X86_H_

#include "vplan/target/cpu_families.h"
#include "vplan/target/forms.h"

namespace vplan {

llvm::ArrayRef<MachineForm> X86Forms();

CpuFamily X86FamilyOf(llvm::StringRef cpu);

// Adds its mask registers and its stalls.
void DescribeX86(const Isa& isa, Machine& machine);

// The price of a recipe that has no form: the generic one, corrected where LLVM's tables are wrong.
Price X86Price(const Pricer& pricer, const VPRecipe& recipe);

// Whether `value` is an extended field that a shift and a mask take from one register of records.
bool IsFieldInPlace(const Pricer& pricer, const VPValue* value);

}  // namespace vplan

#endif  // VPLAN_TARGET_X86_X86_H_
