#ifndef VPLAN_TARGET_LLVM_MACHINE_H_
#define VPLAN_TARGET_LLVM_MACHINE_H_

#include <limits>

#include "llvm/ADT/StringSet.h"
#include "llvm/TargetParser/Triple.h"
#include "vplan/ir/plan.h"
#include "vplan/target/target.h"
#include "vplan/target/tuning.h"

namespace llvm {
class TargetTransformInfo;
}  // namespace llvm

namespace vplan {

inline constexpr double kImpossible = std::numeric_limits<double>::infinity();

// What a machine that LLVM describes can do, and how values fit its registers. Prices are left to a
// subclass.
class LlvmMachine : public Target {
 public:
  LlvmMachine(const llvm::TargetTransformInfo& tti, const PlanInfo& info);

  const Machine& machine() const final { return machine_; }
  bool Supports(Feature feature, const VPType& type) const final;

 protected:
  const llvm::TargetTransformInfo& tti() const { return tti_; }
  const llvm::Triple& triple() const { return triple_; }
  const CpuTuning& tuning() const { return tuning_; }
  bool Has(llvm::StringRef feature) const { return features_.contains(feature); }

  // How many shuffles it takes to look through a table.
  double TablePieces(const VPType& table) const;
  double BitsIn(const VPValue* value) const;
  double RegisterBits(const VPValue* value) const;
  double Registers(const VPValue* value) const;

 private:
  const llvm::TargetTransformInfo& tti_;
  const llvm::Triple triple_;
  const CpuTuning tuning_;
  llvm::StringSet<> features_;
  bool lacks_sse2_ = false;  // It is implied unless it is turned off.
  Machine machine_;
};

}  // namespace vplan

#endif  // VPLAN_TARGET_LLVM_MACHINE_H_
