// Valid IR that LLVM's backend gets wrong. A program that is right with stock clang must be right
// with VPlan, so the emitted code steers clear of each such bug. All of that is done here.

#ifndef VPLAN_CODEGEN_WORKAROUNDS_H_
#define VPLAN_CODEGEN_WORKAROUNDS_H_

#include "vplan/codegen/emitter.h"

namespace vplan {

// Rewrites emitted code, which must be complete. Its first block dominates the others.
void AvoidBackendBugs(const Isa& isa, llvm::iterator_range<llvm::Function::iterator> blocks);
inline void AvoidBackendBugs(Emitter& emitter) {
  AvoidBackendBugs(emitter.isa(), emitter.blocks());
}

// Whether a `freeze` must stand between a load and its users. This one needs the plan's knowledge
// of aliases, so it is asked while the load is emitted.
bool MustHideFromSelects(const Emitter& emitter, const VPMemoryRecipe& recipe);

}  // namespace vplan

#endif  // VPLAN_CODEGEN_WORKAROUNDS_H_
