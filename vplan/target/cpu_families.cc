#include "vplan/target/cpu_families.h"

#include <algorithm>

#include "llvm/TargetParser/Triple.h"
#include "vplan/target/x86/x86.h"

namespace vplan {

double CpuFamily::CyclesOf(llvm::StringRef instruction) const {
  const auto* found = std::ranges::find(forms, instruction, &Form::instruction);
  return found == forms.end() ? 0 : found->cycles;
}

CpuFamily FamilyOf(llvm::StringRef triple, llvm::StringRef cpu) {
  return llvm::Triple(triple).isX86() ? X86FamilyOf(cpu)
                                      : CpuFamily{.shuffle_ports = 2, .float_latency = 3};
}

}  // namespace vplan
