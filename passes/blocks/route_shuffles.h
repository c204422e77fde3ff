#ifndef PASSES_BLOCKS_ROUTE_SHUFFLES_H_
#define PASSES_BLOCKS_ROUTE_SHUFFLES_H_

#include "passes/pass.h"

namespace vplan {

// Turns the shuffles that pick from the same vectors into one network of two-register steps, which
// they share. A transposition of 8 vectors then takes 24 steps and not 56.
//
//   [a0 b0 c0 d0], [a1 b1 c1 d1]    =>    both from [a0 b0 a1 b1] and [c0 d0 c1 d1]
PassResult RouteShuffles(VPlan& plan, const PassContext& context);

}  // namespace vplan

#endif  // PASSES_BLOCKS_ROUTE_SHUFFLES_H_
