#ifndef PASSES_NORMALIZE_BUILD_SKELETON_H_
#define PASSES_NORMALIZE_BUILD_SKELETON_H_

#include "passes/pass.h"

namespace vplan {

// Puts a copy of the loop in front of it, which later passes vectorize, and keeps the loop itself
// for the iterations that remain. skeleton.h shows the layout.
//
// The copy runs up to a limit, so its counted exits vanish. Any other exit becomes an `exit-if`,
// after which the scalar loop repeats the iteration and takes the real exit.
PassResult BuildSkeleton(VPlan& plan, const PassContext& context);

}  // namespace vplan

#endif  // PASSES_NORMALIZE_BUILD_SKELETON_H_
