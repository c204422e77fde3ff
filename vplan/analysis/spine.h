// The *spine* of a predicated loop is what runs exactly once in each iteration: all but its child
// loops, with the branches around them and the phis after them. An inner loop is all spine. A pass
// that keeps to the spine treats a nest as it treats an inner loop.
//
//   entry -> child -> block -> preheader -> child -> exit block -> join
//   *****             *****  \-----------------------------------> ****

#ifndef VPLAN_ANALYSIS_SPINE_H_
#define VPLAN_ANALYSIS_SPINE_H_

#include "vplan/ir/builder.h"

namespace vplan {

bool OnSpine(const VPRecipe& recipe, const VPRegionBlock& loop);

// Whether no child loop depends on `phi`, in any iteration.
bool StaysOnSpine(const VPLoopPhiRecipe& phi);

// Whether each iteration that starts comes to `recipe`, before it can leave.
bool RunsBeforeExits(const VPRecipe& recipe, const VPRegionBlock& loop);

// The child of `loop` that holds `recipe`, at any depth, or null.
const VPRegionBlock* ChildAround(const VPRecipe& recipe, const VPRegionBlock& loop);

// The lanes that enter a conditional child, or null.
VPValue* EntryMask(const VPRegionBlock& child);

// The entry masks of the children of `loop` that hold `recipe`, or whose detour it opens, outermost
// first.
llvm::SmallVector<VPValue*, 2> EntryMasksOf(const VPRecipe& recipe, const VPRegionBlock& loop);

// The first place on the spine at which the result of `recipe`, which the spine uses, is final.
VPBuilder OnSpineAfter(VPRecipe& recipe, const VPRegionBlock& loop);

}  // namespace vplan

#endif  // VPLAN_ANALYSIS_SPINE_H_
