#ifndef VPLAN_TARGET_ISA_H_
#define VPLAN_TARGET_ISA_H_

#include "llvm/ADT/StringMap.h"
#include "llvm/TargetParser/Triple.h"
#include "vplan/ir/plan.h"

namespace vplan {

// A plan's architecture, and the features of its processor.
class Isa {
 public:
  explicit Isa(const PlanInfo& info, bool portable = false);

  bool IsX86() const { return triple_.getArch() == llvm::Triple::x86_64; }
  bool IsArm() const { return triple_.isAArch64(); }
  bool IsRiscV() const { return triple_.isRISCV64(); }
  bool portable() const { return portable_; }
  // Whether the plan's processor has a feature.
  bool Targets(llvm::StringRef feature) const { return features_.lookup(feature); }
  // Whether its instructions may be asked for by name, which portable code never does.
  bool Has(llvm::StringRef feature) const { return !portable_ && Targets(feature); }
  const llvm::Triple& triple() const { return triple_; }

 private:
  llvm::Triple triple_;
  bool portable_;
  llvm::StringMap<bool> features_;
};

}  // namespace vplan

#endif  // VPLAN_TARGET_ISA_H_
