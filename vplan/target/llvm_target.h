#ifndef VPLAN_TARGET_LLVM_TARGET_H_
#define VPLAN_TARGET_LLVM_TARGET_H_

#include <memory>

#include "vplan/ir/plan.h"
#include "vplan/target/target.h"

namespace llvm {
class TargetTransformInfo;
}  // namespace llvm

namespace vplan {

// The machine that `info` names, as `tti` describes it, with measured corrections. `tti` must
// outlive the result.
std::unique_ptr<Target> MakeLlvmTarget(const llvm::TargetTransformInfo& tti, const PlanInfo& info);

// Whether 512-bit vectors can pay on this processor, though LLVM prefers 256 bits for it.
bool GainsFromWideVectors(llvm::StringRef cpu);

}  // namespace vplan

#endif  // VPLAN_TARGET_LLVM_TARGET_H_
