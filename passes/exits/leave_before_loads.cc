#include "passes/exits/leave_before_loads.h"

#include "llvm/ADT/DenseSet.h"
#include "passes/cleanup/simplify.h"
#include "passes/support/rewriting.h"
#include "vplan/analysis/exits.h"
#include "vplan/analysis/spine.h"

namespace vplan {
namespace {

// Each condition is one more test of each vector.
constexpr int kMaxConditions = 4;
// A search has little else to do. In a larger loop the condition tends to choose the usual work.
constexpr size_t kMaxRecipes = 40;

// The first load with a mask that an exit depends on, and that may fault. Null if there is none.
VPRecipe* FindConditionalLoad(const VPRegionBlock& loop) {
  llvm::DenseSet<const VPRecipe*> tested;
  VPRecipe* first = nullptr;
  const auto tests = ExitTests(loop);
  for (VPRecipe* recipe : llvm::reverse(tests)) {
    if (!recipe->Is(Opcode::kExitIf) && !tested.contains(recipe)) continue;
    for (const VPValue* operand : recipe->operands()) tested.insert(operand->def());
    if (OnSpine(*recipe, loop) && recipe->MayRead() && recipe->MayTrap() && recipe->mask() &&
        recipe->mask()->def() && loop.Defines(recipe->mask()) &&
        loop.Defines(cast<VPMemoryRecipe>(recipe)->address()))
      first = recipe;
  }
  return first;
}

}  // namespace

PassResult LeaveBeforeLoads(const Skeleton& skeleton, const PassContext& context) {
  const VPRegionBlock& loop = *skeleton.loop;
  if (!loop.loop().resumes || RecipesIn(loop).size() > kMaxRecipes) return PassResult::Unchanged();
  int conditions = 0;
  for (; conditions < kMaxConditions; ++conditions) {
    VPRecipe* load = FindConditionalLoad(loop);
    if (!load || load->mask()->def()->Has(kPhi)) break;
    ExitUnless(load->mask(), /*holds=*/false, loop);
    load->ReplaceWith(loop.plan().GetPoison(load->result()->scalar_type()));
    (void)Simplify(skeleton.plan(), context);
  }
  return PassResult::Changed(conditions > 0);
}

}  // namespace vplan
