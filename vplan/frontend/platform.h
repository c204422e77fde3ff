// What a function's target, sanitizers and allocator allow a vector loop to do.

#ifndef VPLAN_FRONTEND_PLATFORM_H_
#define VPLAN_FRONTEND_PLATFORM_H_

#include <optional>

#include "vplan/ir/plan.h"
#include "vplan/ir/refusal.h"

namespace llvm {
class Function;
}  // namespace llvm

namespace vplan {

// Why no loop of this function's target can be imported.
std::optional<Refusal> ScreenTarget(const llvm::Function& function);

// Whether a sanitizer checks each access, so that even a harmless extra load may be reported.
bool IsSanitized(const llvm::Function& function);

// Whether memory may carry Arm's tags, so that a load faults as soon as it leaves its object.
bool MayHaveMemoryTags(const llvm::Function& function);

// What all plans of a function have in common.
PlanInfo PlanInfoOf(const llvm::Function& function);

}  // namespace vplan

#endif  // VPLAN_FRONTEND_PLATFORM_H_
