#ifndef PASSES_BLOCKS_ORDER_LANES_H_
#define PASSES_BLOCKS_ORDER_LANES_H_

#include "passes/pass.h"

namespace vplan {

// Vectors that come out of a transposition and end in a sum may have their lanes in any order. This
// gives them one in which no lane leaves its 128 bits, since shuffles within those are the cheap
// ones.
//
//   [a0 a4 a8 a12 | b0 b4 b8 b12]    =>    [a0 a4 b0 b4 | a8 a12 b8 b12]
PassResult OrderLanes(VPlan& plan, const PassContext& context);

}  // namespace vplan

#endif  // PASSES_BLOCKS_ORDER_LANES_H_
