#include "passes/widen/leave_after_rows.h"

#include "llvm/ADT/Sequence.h"
#include "passes/cleanup/remove_dead_recipes.h"
#include "vplan/ir/builder.h"

namespace vplan {
namespace {

bool Leaves(const VPBlock* block) {
  const auto* basic = dyn_cast<VPBasicBlock>(block);
  return basic && basic->terminator() && basic->terminator()->Is(Opcode::kLeave);
}

// The blocks that run after `row` when no iteration is left, up to the exit. Empty if there is
// none.
llvm::SmallVector<VPBasicBlock*> WayOut(const VPRegionBlock& row) {
  llvm::SmallVector<VPBasicBlock*> way;
  for (VPBlock* block = row.exit_block(); !Leaves(block);) {
    const auto next = block->successors();
    if (next.empty()) return {};
    // A check skips its section by its second edge, and the tail leaves by its first.
    block = Leaves(next.front()) ? next.front() : next.back();
    if (!isa<VPBasicBlock>(block)) return {};
    way.push_back(cast<VPBasicBlock>(block));
  }
  return way;
}

bool LeaveAfter(const VPRegionBlock& row) {
  const llvm::SmallVector<VPBasicBlock*> way = WayOut(row);
  if (way.empty()) return false;
  VPBasicBlock* end = row.exit_block();
  VPBuilder builder = VPBuilder::AtEnd(end);
  llvm::DenseMap<const VPValue*, VPValue*> copies;
  auto copy_of = [&](VPValue* value) { return copies.lookup_or(value, value); };
  // The copies of the tests are dead.
  const VPBlock* from = end;
  for (VPBasicBlock* block : way) {
    const unsigned edge = llvm::find(block->predecessors(), from) - block->predecessors().begin();
    for (VPRecipe& recipe : *block) {
      if (recipe.Is(Opcode::kPhi)) {
        copies[recipe.result()] = copy_of(recipe.operand(edge));
        if (from == end) recipe.RemoveOperand(edge);
      } else if (!recipe.Is(Opcode::kBranch)) {
        VPRecipe* copy = builder.Insert(recipe.Clone());
        for (const unsigned index : llvm::seq(copy->num_operands()))
          copy->SetOperand(index, copy_of(copy->operand(index)));
        for (const auto [result, copied] : llvm::zip(recipe.results(), copy->results()))
          copies[result] = copied;
      }
    }
    from = block;
  }
  end->RemoveSuccessor(way.front());
  return true;
}

}  // namespace

PassResult LeaveAfterRows(VPlan& plan, const PassContext& context) {
  bool changed = false;
  for (const VPRegionBlock* loop : plan.VectorLoops()) {
    if (loop->loop().duty == Duty::kRow) changed |= LeaveAfter(*loop);
  }
  if (changed) (void)RemoveDeadRecipes(plan, context);
  return PassResult::Changed(changed);
}

}  // namespace vplan
