#ifndef PASSES_LOWER_MERGE_REPLICATE_REGIONS_H_
#define PASSES_LOWER_MERGE_REPLICATE_REGIONS_H_

#include "passes/pass.h"

namespace vplan {

// Fuses neighbouring replicate regions with the same mask, so that a lane branches once. The second
// region's work for one lane then runs before the first region's work for the next, so their
// accesses must not conflict in that order.
//
//   <xVFxUF> if %m { %x = load %p }          <xVFxUF> if %m { %x = load %p
//   <xVFxUF> if %m { store %x, %q }    =>                     store %x, %q }
PassResult MergeReplicateRegions(VPlan& plan, const PassContext& context);

}  // namespace vplan

#endif  // PASSES_LOWER_MERGE_REPLICATE_REGIONS_H_
