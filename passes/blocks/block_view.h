#ifndef PASSES_BLOCKS_BLOCK_VIEW_H_
#define PASSES_BLOCKS_BLOCK_VIEW_H_

#include <optional>
#include <string>

#include "passes/pass.h"
#include "vplan/ir/builder.h"

namespace vplan {

// The straight code that the passes of this folder work on. It is either a block, as `copy-block`
// lays that out, or the body of a loop that is not being vectorized.
//
//   entry -> guards -> body
//              +-----> scalar copy
struct BlockView {
  // Null if the plan has another layout.
  static std::optional<BlockView> Of(const VPlan& plan);

  VPlan& plan() const { return body->plan(); }
  // The recipe that computes `value` in the body, or null.
  VPRecipe* DefOf(const VPValue* value) const {
    return value->def() && value->def()->parent() == body ? value->def() : nullptr;
  }
  // Runs the scalar copy unless `condition` holds.
  void Require(VPValue* condition, std::string why) const;

  VPBasicBlock* body;
  VPBasicBlock* guards;  // Null in a loop.
  VPRegionBlock* loop;   // Null in a block.
};

// Gives a block a scalar copy, and a place for the guards that choose between the two.
PassResult CopyBlock(VPlan& plan, const PassContext& context);

}  // namespace vplan

#endif  // PASSES_BLOCKS_BLOCK_VIEW_H_
