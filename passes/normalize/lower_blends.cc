#include "passes/normalize/lower_blends.h"

#include "passes/support/open_blocks.h"
#include "vplan/ir/builder.h"

namespace vplan {

PassResult LowerBlends(VPlan& plan, const PassContext& context) {
  bool changed = false;
  for (VPRecipe* recipe : OpenRecipes(plan)) {
    auto* blend = dyn_cast<VPBlendRecipe>(recipe);
    if (!blend) continue;
    VPBuilder builder = VPBuilder::Before(blend);
    VPValue* value = blend->incoming_value(0);
    for (unsigned i = 1; i < blend->num_incoming(); ++i) {
      value = builder.Select(blend->incoming_mask(i), blend->incoming_value(i), value);
    }
    if (value->type() != blend->result()->type()) continue;
    if (value->def() && value->def()->source_id() == blend->id()) {
      value->def()->set_flags(blend->flags());
      value->def()->result()->set_name(blend->result()->name());
    }
    blend->ReplaceWith(value);
    changed = true;
  }
  return PassResult::Changed(changed);
}

}  // namespace vplan
