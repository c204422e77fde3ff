// The passes for blocks, in order.

#include "passes/blocks/block_sums.h"
#include "passes/blocks/block_view.h"
#include "passes/blocks/form_extremes.h"
#include "passes/blocks/forward_in_block.h"
#include "passes/blocks/order_lanes.h"
#include "passes/blocks/pack_statements.h"
#include "passes/blocks/route_shuffles.h"
#include "passes/pipeline.h"

namespace vplan {

Pipeline DefaultBlockPipeline() {
  using enum Stage;
  const Pipeline for_loops = DefaultPipeline();
  auto shared = [&](llvm::StringRef name, Stage stage) {
    const Pass& pass =
        *llvm::find_if(for_loops, [&](const Pass& each) { return each.name == name; });
    return Pass{pass.name, stage, pass.run, pass.summary};
  };
  const Pass form_block_sums = {
      "form-block-sums", kCandidate, FormBlockSums,
      "Uses the target's dot products and sums of differences in a block"};
  return {
      // Once per block.
      shared("remove-dead-recipes", kPrepare),
      shared("form-clamps", kPrepare),
      {"copy-block", kPrepare, CopyBlock, "Gives a block a scalar copy, for when a guard fails"},
      {"unmask-block-loads", kPrepare, UnmaskBlockLoads,
       "Drops the mask of a load whose element the block touches anyway"},
      {"forward-in-block", kPrepare, ForwardInBlock,
       "Leaves a block with one load and one store for each element"},
      {"form-extremes", kPrepare, FormExtremes,
       "Makes a maximum of a search for the last match, or a minimum of one for the first"},
      shared("simplify", kPrepare),
      shared("cse", kPrepare),

      // Once per candidate.
      {"pack-statements", kCandidate, PackStatements,
       "Performs like statements of a block together, in vectors"},
      // Before narrowing, which would add up differences in narrow lanes; and after it, which
      // finds narrow factors.
      form_block_sums,
      shared("narrow-widths", kCandidate),
      form_block_sums,
      {"carry-sums", kCandidate, CarrySums,
       "Reduces the sums of a loop's body once, after the loop"},
      {"order-lanes", kCandidate, OrderLanes,
       "Orders the lanes of a sum so that none crosses the middle of a register"},
      {"route-shuffles", kCandidate, RouteShuffles,
       "Turns transpositions into networks of two-register steps"},
      shared("pair-products", kCandidate),
      shared("simplify", kCandidate),
      shared("hoist", kCandidate),
      shared("cse", kCandidate),

      // On the chosen candidate.
      shared("merge-blocks", kFinish),
      shared("remove-dead-recipes", kFinish),
  };
}

}  // namespace vplan
