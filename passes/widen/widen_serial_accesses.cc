#include "passes/widen/widener.h"
#include "vplan/analysis/access_forms.h"

namespace vplan {
namespace {

constexpr unsigned kMaxLanes = 32;

void RunInOrder(const llvm::SetVector<VPRecipe*>& work, Widener& widener) {
  llvm::DenseMap<const VPValue*, VPValue*> inputs;
  for (const VPRecipe* recipe : work) {
    for (VPValue* operand : recipe->operands()) {
      if (!work.contains(operand->def())) inputs[operand] = widener.Lanes(operand);
    }
  }
  VPBuilder builder = VPBuilder::Before(work.back());
  for (unsigned lane = 0; lane < widener.lanes().getFixedValue(); ++lane) {
    llvm::DenseMap<const VPValue*, VPValue*> values;
    for (const VPRecipe* recipe : work) {
      llvm::SmallVector<VPValue*, 3> operands;
      for (const VPValue* operand : recipe->operands()) {
        VPValue*& value = values[operand];
        if (!value) value = inputs.at(operand);
        if (value->type().IsLanes()) value = builder.Extract(value, builder.Index(lane));
        operands.push_back(value);
      }
      VPRecipe* copy = builder.Insert(recipe->CloneWith(operands, recipe->ResultTypes()));
      copy->Remove(Attr::kAccess);
      if (copy->num_results() == 1) values[recipe->result()] = copy->result();
    }
  }
}

}  // namespace

std::optional<Refusal> WidenSerialAccesses(Widener& widener) {
  const auto recipes = RecipesIn(widener.loop());
  const auto first =
      llvm::find_if(recipes, [](VPRecipe* recipe) { return IsSerialAccess(*recipe); });
  if (first == recipes.end()) return std::nullopt;
  const auto work = SerialWork(widener.loop(), IsSerialAccess);
  if (!work)
    return Refusal{"{0} runs lane after lane, and all lanes need it", {Subject::Of(**first)}};
  if (widener.lanes().isScalable() || widener.lanes().getFixedValue() > kMaxLanes) {
    return Refusal{"{0} runs lane after lane, which needs a small, fixed number of them",
                   {Subject::Of(**first)}};
  }
  for (const VPRecipe* recipe : *work) widener.Skip(recipe);
  widener.Instead(work->back(), [work, &widener] { RunInOrder(*work, widener); });
  return std::nullopt;
}

}  // namespace vplan
