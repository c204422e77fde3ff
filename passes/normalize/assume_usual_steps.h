#ifndef PASSES_NORMALIZE_ASSUME_USUAL_STEPS_H_
#define PASSES_NORMALIZE_ASSUME_USUAL_STEPS_H_

#include "passes/pass.h"
#include "vplan/ir/skeleton.h"

namespace vplan {

// Where a cursor always moves on, but further in some iterations than in others, takes the longer
// steps to be rare, and leaves the loop at them. They are escapes, or characters of several bytes.
// The cursor is then an induction. This suits only a plan that resumes.
//
//   %next = add %i, (select %ascii, 1, 2)    =>    exit-if !%ascii
//                                                  %next = add %i, 1
PassResult AssumeUsualSteps(const Skeleton& skeleton, const PassContext& context);

}  // namespace vplan

#endif  // PASSES_NORMALIZE_ASSUME_USUAL_STEPS_H_
