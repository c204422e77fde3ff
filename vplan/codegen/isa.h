#ifndef VPLAN_CODEGEN_ISA_H_
#define VPLAN_CODEGEN_ISA_H_

#include "llvm/ADT/StringMap.h"
#include "llvm/TargetParser/Triple.h"
#include "vplan/ir/plan.h"

namespace vplan {

// The instructions that the backend may ask for by name.
class Isa {
 public:
  Isa(const PlanInfo& info, bool portable);

  bool IsX86() const { return triple_.getArch() == llvm::Triple::x86_64; }
  bool IsArm() const { return triple_.isAArch64(); }
  bool IsRiscV() const { return triple_.isRISCV64(); }
  bool portable() const { return portable_; }
  // Whether the plan's processor has a feature.
  bool Targets(llvm::StringRef feature) const { return features_.lookup(feature); }
  // Whether its instructions may be asked for by name, which portable code never does.
  bool Has(llvm::StringRef feature) const { return !portable_ && Targets(feature); }
  // Whether the assembler expects Intel's syntax, as after -masm=intel.
  bool UsesIntelSyntax() const;

  // The widest x86 register for integer operations that evenly divides `bits`, or 0.
  unsigned X86RegisterBits(unsigned bits) const;

 private:
  llvm::Triple triple_;
  bool portable_;
  llvm::StringMap<bool> features_;
};

}  // namespace vplan

#endif  // VPLAN_CODEGEN_ISA_H_
