#ifndef PASSES_BLOCKS_FORWARD_IN_BLOCK_H_
#define PASSES_BLOCKS_FORWARD_IN_BLOCK_H_

#include "passes/pass.h"

namespace vplan {

// Drops the mask of a load whose element the block touches whichever way its branches go, or that
// lies between two such elements. Few targets can mask a load of narrow lanes.
//
//   %x = load %p if %c;  store 0, %p if not %c    =>    %x = load %p;  store 0, %p if not %c
PassResult UnmaskBlockLoads(VPlan& plan, const PassContext& context);

// Leaves a block with one load and one store for each element. A pointer that is reloaded after
// each store is then one value, and a transform that works in place needs no memory between its
// passes.
//
//   store %x, %p if %c;  store %y, %p if not %c    =>    store (select %c, %x, %y), %p
PassResult ForwardInBlock(VPlan& plan, const PassContext& context);

}  // namespace vplan

#endif  // PASSES_BLOCKS_FORWARD_IN_BLOCK_H_
