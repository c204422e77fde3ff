#ifndef PASSES_SUPPORT_REWRITING_H_
#define PASSES_SUPPORT_REWRITING_H_

#include "vplan/ir/builder.h"

namespace vplan {

// Whether `loop` computes `value` from `argument` and invariants alone, in a few pure steps.
bool IsFunctionOf(const VPValue* value, const VPValue* argument, const VPRegionBlock& loop);

// The same, where the steps may also load what the loop does not write.
bool IsRepeatable(const VPValue* value, const VPValue* argument, const VPRegionBlock& loop);

// Whether a store of `loop` may change what `load` reads, in any iteration.
bool MayBeOverwritten(const VPRecipe& load, const VPRegionBlock& loop);

// Repeats the steps by which `loop` computes `value`, with `to` in place of `from`. The loads run
// only if `mask` is null or true.
VPValue* Substitute(VPValue* value, const VPValue* from, VPValue* to, const VPRegionBlock& loop,
                    VPBuilder& builder, VPValue* mask = nullptr);

// Leaves `loop` where `condition` is not as it `holds`, and lets the rest of the loop know that.
void ExitUnless(VPValue* condition, bool holds, const VPRegionBlock& loop);

// Removes what a rewrite left unused in `loop`, which would pass for a user of a recurrence.
void EraseLeftovers(const VPRegionBlock& loop);

// Replaces each `resume` of `phi` by what `build` gives.
void ReplaceResumes(const VPLoopPhiRecipe& phi, llvm::function_ref<VPValue*(VPBuilder&)> build);

// A `resume` of a loop phi or a canonical induction variable.
inline VPValue* ResumeOf(VPValue* value, VPBuilder& after) {
  return after.Value(Opcode::kResume, value, value->type());
}

// A new phi that takes the name and the position of `like`.
VPLoopPhiRecipe* PhiLike(VPLoopPhiRecipe& like, VPValue* start);

// An i64 with the value of `index`, about which LLVM's optimizer knows nothing.
VPValue* Hide(VPValue* index, VPBuilder& builder);

}  // namespace vplan

#endif  // PASSES_SUPPORT_REWRITING_H_
