#ifndef PASSES_BLOCKS_BLOCK_SUMS_H_
#define PASSES_BLOCKS_BLOCK_SUMS_H_

#include "passes/pass.h"

namespace vplan {

// Adds up the products and the absolute differences of a block by the target's partial sums.
//
//   reduce (abs (sub (zext %a), (zext %b)))    =>    reduce (sum-abs-diff 0, %a, %b)
PassResult FormBlockSums(VPlan& plan, const PassContext& context);

// Keeps a vector across the iterations of a loop, where each would reduce one.
//
//   %sum.next = add %sum, (reduce %v)    =>    %sums.next = add %sums, %v;  and `reduce` after the loop
PassResult CarrySums(VPlan& plan, const PassContext& context);

}  // namespace vplan

#endif  // PASSES_BLOCKS_BLOCK_SUMS_H_
