#include "passes/cleanup/merge_blocks.h"

#include "llvm/ADT/SmallPtrSet.h"
#include "passes/support/open_blocks.h"
#include "passes/support/replicate_region.h"

namespace vplan {
namespace {

// The successor that `block` always goes to, if its terminator tests a
// constant.
VPBlock* KnownSuccessor(const VPBasicBlock& block) {
  const VPRecipe* branch = block.terminator();
  if (!branch || (!branch->Is(Opcode::kBranch) && !branch->Is(Opcode::kSwitch))) return nullptr;
  const VPValue* tested = branch->operand(0);
  if (!AsInteger(tested)) return nullptr;
  if (branch->Is(Opcode::kBranch)) return block.successors()[IsZero(tested)];
  for (unsigned i = 1; i < branch->num_operands(); ++i) {
    if (branch->operand(i) == tested) return block.successors()[i];
  }
  return block.successors().front();
}

// The blocks of its region that nothing would lead to if `from` only went to
// `to`.
llvm::SmallVector<VPBlock*> CutOff(const VPBlock& from, const VPBlock& to) {
  llvm::SmallPtrSet<const VPBlock*, 16> reached = {from.parent()->entry()};
  llvm::SmallVector<VPBlock*> lost;
  for (VPBlock* block : from.parent()->blocks()) {
    if (!reached.contains(block)) {
      lost.push_back(block);
    } else if (block == &from) {
      reached.insert(&to);
    } else {
      reached.insert_range(block->successors());
    }
  }
  return lost;
}

// A loop's VF may be used where the loop does not run.
bool MustStay(const VPBlock* block) {
  return llvm::any_of(LoopsIn(*block), [](const VPRegionBlock* loop) {
    return loop->loop().kind == LoopKind::kRemainder || loop->vf()->HasUses() ||
           loop->vf_times_uf()->HasUses();
  });
}

void RemoveEdge(VPBlock& from, VPBlock& to) {
  if (const auto* basic = dyn_cast<VPBasicBlock>(&to)) {
    const unsigned index = llvm::find(to.predecessors(), &from) - to.predecessors().begin();
    for (VPRecipe& phi : basic->phis()) phi.RemoveOperand(index);
  }
  from.RemoveSuccessor(&to);
}

bool FoldBranch(VPBasicBlock& block) {
  VPBlock* target = KnownSuccessor(block);
  if (!target) return false;
  const llvm::SmallVector<VPBlock*> lost = CutOff(block, *target);
  if (llvm::any_of(lost, MustStay)) return false;

  block.terminator()->Erase();
  auto dropped = llvm::to_vector(block.successors());
  dropped.erase(llvm::find(dropped, target));
  for (VPBlock* successor : dropped) RemoveEdge(block, *successor);
  for (VPBlock* dead : lost) {
    while (!dead->successors().empty()) RemoveEdge(*dead, *dead->successors().back());
    for (VPRecipe* recipe : RecipesIn(*dead)) recipe->DropOperands();
  }
  for (VPBlock* dead : lost) block.parent()->EraseBlock(dead);
  return true;
}

bool RemoveTrivialPhis(VPBasicBlock& block) {
  bool changed = false;
  for (VPRecipe& phi : llvm::make_early_inc_range(block.phis())) {
    if (!phi.Is(Opcode::kPhi) || !llvm::all_equal(phi.operands())) continue;
    phi.ReplaceWith(phi.operand(0));
    changed = true;
  }
  return changed;
}

bool MergeIntoPredecessor(VPBasicBlock& block) {
  if (block.predecessors().size() != 1) return false;
  auto* before = dyn_cast<VPBasicBlock>(block.predecessors().front());
  if (!before || before->terminator()) return false;
  for (VPRecipe& recipe : llvm::make_early_inc_range(block)) recipe.MoveToEnd(before);
  before->RemoveSuccessor(&block);
  block.TransferSuccessors(before);
  block.parent()->EraseBlock(&block);
  return true;
}

}  // namespace

PassResult MergeBlocks(VPlan& plan, const PassContext& context) {
  bool changed = false;
  for (const ReplicateRegion& region : ReplicateRegion::AllIn(plan)) {
    if (!region.work()->empty() || !region.phis()->empty()) continue;
    region.Erase();
    changed = true;
  }

  // Folding a branch erases only later blocks.
  llvm::SmallVector<VPBasicBlock*> blocks = OpenBlocks(plan);
  for (size_t i = 0; i < blocks.size(); ++i) {
    changed |= RemoveTrivialPhis(*blocks[i]);
    if (!FoldBranch(*blocks[i])) continue;
    blocks = OpenBlocks(plan);
    changed = true;
  }
  for (VPBasicBlock* block : blocks) changed |= MergeIntoPredecessor(*block);
  return PassResult::Changed(changed);
}

}  // namespace vplan
