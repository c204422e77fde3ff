#include "passes/recurrences/serial_cycles.h"

#include "llvm/IR/Intrinsics.h"
#include "vplan/ir/plan.h"
#include "vplan/target/tuning.h"

namespace vplan {
namespace {

// Each recipe is repeated for every lane.
constexpr size_t kMaxRecipes = 24;

// A rough measure, which only spares the cost model the hopeless cases.
unsigned WorkOf(const VPRecipe& recipe) {
  if (!recipe.Has(kElementwise) || recipe.Is(Opcode::kGep)) return 0;
  const bool is_slow = recipe.Has(kMayTrap) || recipe.Is(Opcode::kFDiv) ||
                       recipe.Get(Attr::kIntrinsic) == llvm::Intrinsic::sqrt;
  return is_slow ? tuning::kSlowWork : !recipe.Has(kCast);
}

}  // namespace

bool FormSerial(const Knot& knot) {
  const VPRegionBlock& loop = *knot.phis().front()->parent()->parent();
  auto can_repeat = [&](const VPRecipe* recipe) {
    return recipe->Has(kElementwise) && recipe->IsPure() && !recipe->mask() &&
           recipe->parent()->parent() == &loop;
  };
  if (knot.recipes().empty() || knot.recipes().size() > kMaxRecipes ||
      !llvm::all_of(knot.recipes(), can_repeat)) {
    return false;
  }
  unsigned work = 0;
  for (const VPRecipe* recipe : RecipesIn(loop)) {
    if (recipe->num_results() == 1 && !knot.Contains(recipe->result())) work += WorkOf(*recipe);
  }
  if (work < tuning::kMinWorkBesideSerialCycle && !loop.plan().info().hints.forced) return false;
  for (VPLoopPhiRecipe* phi : knot.phis()) phi->Set(Attr::kRole, Role::kSerial);
  return true;
}

}  // namespace vplan
