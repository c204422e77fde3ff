#include "examples/in_tree/double_by_adding.h"

#include "vplan/ir/pattern.h"

namespace vplan {

PassResult DoubleByAdding(VPlan& plan, const PassContext& context) {
  bool changed = false;
  for (const VPRegionBlock* loop : plan.VectorLoops()) {
    for (VPRecipe* recipe : RecipesIn(*loop)) {
      if (recipe->num_results() != 1 || recipe->form() != Form::kVector) continue;
      VPValue* x = nullptr;
      if (!Match(recipe->result(), AnyOrder(Mul(Bind(x), Integer(2))))) continue;
      recipe->ReplaceWith(VPBuilder::Before(recipe).Add(x, x));
      changed = true;
    }
  }
  return PassResult::Changed(changed);
}

}  // namespace vplan
