#ifndef PASSES_NORMALIZE_ASSUME_PLAIN_INDICES_H_
#define PASSES_NORMALIZE_ASSUME_PLAIN_INDICES_H_

#include "passes/pass.h"
#include "vplan/ir/skeleton.h"

namespace vplan {

// Takes an index that wraps around, or that is clamped at a border, to be a plain counter, and
// leaves the loop where it is not. This suits only a plan that resumes: the scalar loop takes it
// past the border or the end of the ring, and `count-exits` turns the exit into a limit.
//
//   %j = smin (add %i, 1), %last    =>    %j = add %i, 1
//                                         exit-if %j > %last
//
// A clamp in a child loop, as around the taps of a filter, is tested once for the whole window.
PassResult AssumePlainIndices(const Skeleton& skeleton, const PassContext& context);

}  // namespace vplan

#endif  // PASSES_NORMALIZE_ASSUME_PLAIN_INDICES_H_
