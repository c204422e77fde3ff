#ifndef VPLAN_CODEGEN_REPLICATE_REGIONS_H_
#define VPLAN_CODEGEN_REPLICATE_REGIONS_H_

#include "vplan/codegen/emitter.h"

namespace vplan {

// Emits a branch and a copy of the work for each lane, and leaves the last block open.
void EmitReplicateRegion(Emitter& emitter, const VPRegionBlock& region);

// Whether it is a `pack` that alone uses a `pred-phi`. Each lane then goes into its vector as soon
// as it is computed, since there may be too few registers to hold them all until the region ends.
bool IsEmittedWithRegion(const VPRecipe& recipe);

}  // namespace vplan

#endif  // VPLAN_CODEGEN_REPLICATE_REGIONS_H_
