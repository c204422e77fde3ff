// Valid IR that LLVM's backend gets wrong. A program that is right with stock clang must be right
// with VPlan, so the emitted code steers clear of each such bug. All of that is done here.

#ifndef VPLAN_CODEGEN_WORKAROUNDS_H_
#define VPLAN_CODEGEN_WORKAROUNDS_H_

#include "vplan/codegen/emitter.h"

namespace vplan {

// Rewrites the code that `emitter` has emitted, which must be complete.
void AvoidBackendBugs(Emitter& emitter);

// Whether a `freeze` must stand between a load and its users. This one needs the plan's knowledge
// of aliases, so it is asked while the load is emitted.
bool MustHideFromSelects(const Emitter& emitter, const VPMemoryRecipe& recipe);

}  // namespace vplan

#endif  // VPLAN_CODEGEN_WORKAROUNDS_H_
