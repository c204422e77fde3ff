#include "passes/lower/sink_scalar_operands.h"

#include "passes/support/replicate_region.h"
#include "vplan/ir/builder.h"

namespace vplan {
namespace {

bool TakesFirstLane(const VPUse& use) { return use.recipe()->UsesOnlyFirstLane(use.index); }

bool CanSink(const VPRecipe& recipe, const ReplicateRegion& into) {
  const bool works_per_lane = recipe.Has(kElementwise) || recipe.Is(Opcode::kScalarSteps);
  // From outside the loop it would run more often, not less.
  if (!works_per_lane || recipe.form() != Form::kLanes || recipe.mask() ||
      recipe.parent()->parent() != into.region()->parent()) {
    return false;
  }
  return llvm::all_of(recipe.result()->uses(), [&](const VPUse& use) {
    return use.recipe()->parent() == into.work() || TakesFirstLane(use);
  });
}

// Computes the first lane of `recipe` alone, for the users that want no more.
void LeaveUniformClone(VPRecipe& recipe) {
  llvm::SmallVector<VPRecipe*> extracts;
  for (const VPUse& use : recipe.result()->uses()) {
    if (TakesFirstLane(use)) extracts.push_back(use.recipe());
  }
  if (extracts.empty()) return;

  VPBuilder builder = VPBuilder::Before(&recipe);
  llvm::SmallVector<VPValue*> operands(recipe.operands());
  for (VPValue*& operand : operands) {
    if (!operand->type().IsScalar()) operand = builder.Extract(operand, builder.Index(0));
  }
  const VPType type = VPType::Scalar(recipe.result()->scalar_type());
  VPRecipe* clone = recipe.Is(Opcode::kScalarSteps)
                        ? builder.Create(Opcode::kInduction, operands, type)
                        : builder.Insert(recipe.CloneWith(operands, type));
  clone->set_flags(recipe.flags());
  for (VPRecipe* extract : extracts) extract->ReplaceWith(clone->result());
}

bool SinkInto(const ReplicateRegion& region) {
  bool changed = false;
  // What is sunk goes to the front, so this walk comes to it in turn.
  for (auto user = region.work()->end(); user != region.work()->begin();) {
    --user;
    if (user->Is(Opcode::kExtract)) continue;
    for (const VPValue* operand : user->operands()) {
      VPRecipe* def = operand->def();
      if (!def || !CanSink(*def, region)) continue;
      LeaveUniformClone(*def);
      def->MoveBefore(&*region.work()->begin());
      changed = true;
    }
  }
  return changed;
}

}  // namespace

PassResult SinkScalarOperands(VPlan& plan, const PassContext& context) {
  bool changed = false;
  for (const ReplicateRegion& region : ReplicateRegion::AllIn(plan)) changed |= SinkInto(region);
  return PassResult::Changed(changed);
}

}  // namespace vplan
