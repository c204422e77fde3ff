#include "vplan/text/version1.h"

namespace vplan::text {

void SetAttributes(VPRecipe& recipe, llvm::MutableArrayRef<VPRecipe::Attribute> attributes) {
  // The older names sort last, after the {access} on which their meaning depends.
  llvm::sort(attributes);
  for (const auto& [key, value] : attributes) recipe.Set(key, value);

  if (recipe.Is(Opcode::kFreeze) && recipe.HasAttr(Attr::kLikelihood)) {
    recipe.Remove(Attr::kLikelihood);
    recipe.set_flags(recipe.flags() | kOpaque);
  }
  const bool has_old_group = llvm::is_contained(llvm::make_first_range(attributes), Attr::kGroup);
  if (has_old_group && recipe.Find<Access>(Attr::kAccess) == Access::kReplicate &&
      !recipe.HasAttr(Attr::kFields)) {
    recipe.Remove(Attr::kRecordGroup);
    recipe.Set(Attr::kAccess, Access::kSerial);
  }
}

void InferDuties(VPlan& plan) {
  const auto loops = plan.VectorLoops();
  auto is_main = [](const VPRegionBlock* loop) { return loop->loop().duty == Duty::kMain; };
  if (loops.size() < 2 || !llvm::all_of(loops, is_main)) return;
  const bool peels = loops[1]->name().starts_with("aligned.");
  if (peels) loops[0]->loop().duty = Duty::kPeel;
  for (VPRegionBlock* loop : llvm::drop_begin(loops, peels ? 2 : 1)) {
    loop->loop().duty = loop->name().starts_with("last.") ? Duty::kLast : Duty::kEpilogue;
  }
}

}  // namespace vplan::text
