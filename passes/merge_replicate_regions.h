#ifndef PASSES_MERGE_REPLICATE_REGIONS_H_
#define PASSES_MERGE_REPLICATE_REGIONS_H_

#include "passes/pass.h"

namespace vplan {

// Fuses neighbouring replicate regions with the same mask, so that a lane
// branches once. The second region's work then runs before the first's later
// lanes, which their accesses must allow.
//
//   <xVFxUF> if %m { %x = load %p }           <xVFxUF> if %m { %x = load %p;
//   store %x, %q } <xVFxUF> if %m { store %x, %q }     =>
PassResult MergeReplicateRegions(VPlan& plan, const PassContext& context);

}  // namespace vplan

#endif  // PASSES_MERGE_REPLICATE_REGIONS_H_
