#ifndef PASSES_LOWER_CREATE_REPLICATE_REGIONS_H_
#define PASSES_LOWER_CREATE_REPLICATE_REGIONS_H_

#include "passes/pass.h"

namespace vplan {

// Puts each masked scalar operation that runs once per lane behind a branch on that lane's mask.
// The branch is then in the plan, so other work can move behind it.
//
//   %q = udiv %a, %b if %m    =>    <xVFxUF> { branch-on-mask %m
//                                              %d = udiv %a, %b
//                                              %q = pred-phi %d }
PassResult CreateReplicateRegions(VPlan& plan, const PassContext& context);

}  // namespace vplan

#endif  // PASSES_LOWER_CREATE_REPLICATE_REGIONS_H_
