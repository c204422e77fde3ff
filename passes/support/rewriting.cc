#include "passes/support/rewriting.h"

#include "vplan/analysis/spine.h"

namespace vplan {
namespace {

struct FunctionTest {
  bool Holds(const VPValue* value) {
    if (value == argument || !loop.Defines(value)) return true;
    const VPRecipe* def = value->def();
    if (!def || steps_left-- == 0) return false;
    const bool is_step = def->Is(Opcode::kLoad) ? may_load && !MayBeOverwritten(*def, loop)
                                                : def->IsPure() && (def->Has(kElementwise) ||
                                                                    def->Is(Opcode::kInduction));
    return is_step &&
           llvm::all_of(def->operands(), [&](const VPValue* operand) { return Holds(operand); });
  }

  const VPValue* argument;
  const VPRegionBlock& loop;
  bool may_load;
  unsigned steps_left = 40;
};

}  // namespace

bool IsFunctionOf(const VPValue* value, const VPValue* argument, const VPRegionBlock& loop) {
  return FunctionTest{argument, loop, false}.Holds(value);
}

bool IsRepeatable(const VPValue* value, const VPValue* argument, const VPRegionBlock& loop) {
  return FunctionTest{argument, loop, true}.Holds(value);
}

bool MayBeOverwritten(const VPRecipe& load, const VPRegionBlock& loop) {
  return llvm::any_of(RecipesIn(loop), [&](const VPRecipe* recipe) {
    return recipe->MayWrite() && loop.plan().SeparationOf(*recipe, load) < Separation::kGuarded;
  });
}

VPValue* Substitute(VPValue* value, const VPValue* from, VPValue* to, const VPRegionBlock& loop,
                    VPBuilder& builder, VPValue* mask) {
  if (value == from) return to;
  if (!loop.Defines(value)) return value;
  llvm::SmallVector<VPValue*, 3> operands;
  for (VPValue* operand : value->def()->operands()) {
    operands.push_back(Substitute(operand, from, to, loop, builder, mask));
  }
  std::unique_ptr<VPRecipe> copy = value->def()->CloneWith(operands, value->type());
  if (copy->MayRead()) {
    copy->SetMask(builder.And(mask, copy->mask()));
    // These speak of the lanes of the loop.
    for (const Attr decided : {Attr::kAccess, Attr::kDivisor}) copy->Remove(decided);
  }
  return builder.Insert(std::move(copy))->result();
}

void ExitUnless(VPValue* condition, bool holds, const VPRegionBlock& loop) {
  const auto uses = llvm::to_vector(condition->uses());
  const VPRegionBlock* home = ChildAround(*condition->def(), loop);
  VPBuilder builder = OnSpineAfter(*condition->def(), loop);
  builder.Create(Opcode::kExitIf, builder.Freeze(holds ? builder.Not(condition) : condition));
  for (const VPUse& use : uses) {
    if (loop.Contains(use.recipe()) && !(home && home->Contains(use.recipe())))
      use.user->SetOperand(use.index, loop.plan().GetBool(holds));
  }
}

void EraseLeftovers(const VPRegionBlock& loop) {
  const auto recipes = RecipesIn(loop);
  for (VPRecipe* recipe : llvm::reverse(recipes)) {
    if (!recipe->HasSideEffects() && !recipe->Has(kPhi) && !recipe->HasUsedResult())
      recipe->Erase();
  }
}

void ReplaceResumes(const VPLoopPhiRecipe& phi, llvm::function_ref<VPValue*(VPBuilder&)> build) {
  for (VPRecipe* user : llvm::to_vector(phi.result()->users())) {
    if (!user->Is(Opcode::kResume)) continue;
    VPBuilder builder = VPBuilder::Before(user);
    user->ReplaceWith(build(builder));
  }
}

VPLoopPhiRecipe* PhiLike(VPLoopPhiRecipe& like, VPValue* start) {
  VPLoopPhiRecipe* phi = VPBuilder::Before(&like).LoopPhi(start);
  phi->result()->set_name(like.result()->name());
  return phi;
}

VPValue* Hide(VPValue* index, VPBuilder& builder) {
  VPValue* hidden = builder.Value(Opcode::kFreeze, index, index->type());
  hidden->def()->set_flags(kOpaque);
  return hidden;
}

}  // namespace vplan
