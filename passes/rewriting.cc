#include "passes/rewriting.h"

namespace vplan {
namespace {

constexpr unsigned kMaxDepth = 6;

bool IsFunctionOf(const VPValue* value, const VPValue* argument, const VPRegionBlock& loop,
                  unsigned depth) {
  if (value == argument || !loop.Defines(value)) return true;
  const VPRecipe* def = value->def();
  if (!def || depth == 0 || !def->IsPure()) return false;
  return (def->Has(kElementwise) || def->Is(Opcode::kInduction)) &&
         llvm::all_of(def->operands(), [&](const VPValue* operand) {
           return IsFunctionOf(operand, argument, loop, depth - 1);
         });
}

}  // namespace

bool IsFunctionOf(const VPValue* value, const VPValue* argument, const VPRegionBlock& loop) {
  return IsFunctionOf(value, argument, loop, kMaxDepth);
}

VPValue* Substitute(VPValue* value, const VPValue* from, VPValue* to, const VPRegionBlock& loop,
                    VPBuilder& builder) {
  if (value == from) return to;
  if (!loop.Defines(value)) return value;
  llvm::SmallVector<VPValue*, 3> operands;
  for (VPValue* operand : value->def()->operands()) {
    operands.push_back(Substitute(operand, from, to, loop, builder));
  }
  return builder.Insert(value->def()->CloneWith(operands, value->type()))->result();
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

}  // namespace vplan
