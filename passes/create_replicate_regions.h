#ifndef PASSES_CREATE_REPLICATE_REGIONS_H_
#define PASSES_CREATE_REPLICATE_REGIONS_H_

#include "passes/pass.h"

namespace vplan {

// Gives each masked recipe that runs lane by lane the branch that it will need,
// so that other work can move behind the same branch.
//
//   %q = udiv %a, %b if %m    =>    <xVFxUF> { branch-on-mask %m;  %d = udiv
//   %a, %b;
//                                              %q = pred-phi %d }
PassResult CreateReplicateRegions(VPlan& plan, const PassContext& context);

}  // namespace vplan

#endif  // PASSES_CREATE_REPLICATE_REGIONS_H_
