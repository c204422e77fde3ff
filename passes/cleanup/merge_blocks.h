#ifndef PASSES_CLEANUP_MERGE_BLOCKS_H_
#define PASSES_CLEANUP_MERGE_BLOCKS_H_

#include "passes/pass.h"

namespace vplan {

// Tidies the CFG: folds branches on constants, removes phis with one value and empty replicate
// regions, and joins blocks that always run together. The scalar remainder stays in the plan even
// if it can never run, since the backend reuses its blocks.
PassResult MergeBlocks(VPlan& plan, const PassContext& context);

}  // namespace vplan

#endif  // PASSES_CLEANUP_MERGE_BLOCKS_H_
