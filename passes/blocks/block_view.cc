#include "passes/blocks/block_view.h"

#include "vplan/ir/clone.h"

namespace vplan {
namespace {

bool IsStraight(const VPBlock* block) {
  const auto* basic = dyn_cast<VPBasicBlock>(block);
  return basic && basic->successors().empty() && basic->predecessors().size() == 1 &&
         basic->phis().empty();
}

}  // namespace

std::optional<BlockView> BlockView::Of(const VPlan& plan) {
  const auto blocks = llvm::to_vector(plan.root().blocks());
  if (blocks.size() == 3 && plan.Loops(LoopKind::kSource).size() == 1) {
    auto* loop = cast<VPRegionBlock>(blocks[1]);
    auto is_control = [](const VPRecipe& recipe) { return recipe.Has(kControl); };
    if (loop->num_blocks() != 1 || llvm::any_of(*loop->entry(), is_control)) return std::nullopt;
    return BlockView{loop->entry(), nullptr, loop};
  }
  auto* guards = blocks.size() == 4 ? dyn_cast<VPBasicBlock>(blocks[1]) : nullptr;
  if (!guards || guards->successors() != llvm::ArrayRef(blocks).take_back(2) ||
      !guards->terminator()->Is(Opcode::kBranch) || !IsStraight(blocks[2]) ||
      !IsStraight(blocks[3]))
    return std::nullopt;
  return BlockView{cast<VPBasicBlock>(blocks[2]), guards, nullptr};
}

void BlockView::Require(VPValue* condition, std::string why) const {
  VPBuilder builder = VPBuilder::AtEnd(guards);
  VPValue* guard = builder.Value(Opcode::kGuard, condition, condition->type());
  guard->def()->set_note(std::move(why));
  VPRecipe* branch = guards->terminator();
  branch->SetOperand(0, builder.Binary(Opcode::kAnd, branch->operand(0), guard));
}

PassResult CopyBlock(VPlan& plan, const PassContext& context) {
  VPRegionBlock& root = plan.root();
  if (root.num_blocks() != 2 || plan.entry()->terminator() || !IsStraight(root.exiting()))
    return PassResult::Unchanged();
  VPBlock* body = root.exiting();
  Cloner cloner;
  cloner.CloneBlocks(body, root, body);
  VPBlock* scalar = cloner.CopyOf(body);
  scalar->Rename("scalar");
  VPBasicBlock* guards = root.AddBasicBlock("guards", plan.entry());
  plan.entry()->RemoveSuccessor(body);
  plan.entry()->AddSuccessor(guards);
  guards->AddSuccessor(body);
  guards->AddSuccessor(scalar);
  constexpr int64_t kNearlyAlways = 999;
  VPBuilder::AtEnd(guards).Create(Opcode::kBranch, plan.GetBool(true), {},
                                  {{Attr::kLikelihood, kNearlyAlways}});
  return PassResult::Changed();
}

}  // namespace vplan
