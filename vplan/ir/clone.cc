#include "vplan/ir/clone.h"

#include "vplan/ir/plan.h"

namespace vplan {

void Cloner::CloneBlocks(llvm::ArrayRef<VPBlock*> blocks, VPRegionBlock& into, VPBlock* after) {
  CloneStructure(blocks, into, after);
  llvm::SmallVector<VPBasicBlock*> basic_blocks;
  for (const VPBlock* block : blocks) basic_blocks.append(BasicBlocksIn(*block));
  for (const VPBasicBlock* block : basic_blocks) CloneRecipes(*block);

  // Operands come last, since a loop phi uses a later value.
  VPlan& plan = into.plan();
  for (const VPBasicBlock* block : basic_blocks) {
    for (auto [from, to] : llvm::zip(*block, *CopyOf(block))) {
      for (VPValue* operand : from.operands()) {
        VPValue* copy = (*this)[operand];
        const auto* live_in = dyn_cast<VPExternalDef>(copy);
        to.AddOperand(live_in ? plan.LiveInFor(live_in->description()) : copy);
      }
    }
  }
}

void Cloner::CloneStructure(llvm::ArrayRef<VPBlock*> blocks, VPRegionBlock& into, VPBlock* after) {
  for (const VPBlock* block : blocks) {
    std::string name = block->name();
    if (!prefix_.empty()) name = prefix_ + "." + name.substr(name.find('.') + 1);
    if (const auto* region = dyn_cast<VPRegionBlock>(block)) {
      VPRegionBlock* copy = into.AddRegion(region->kind(), name, after);
      copy->loop() = region->loop();
      for (auto [from, to] : llvm::zip(region->loop_values(), copy->loop_values())) {
        values_[from] = to;
        if (from->IsMaterialized()) to->Materialize(nullptr);
      }
      CloneStructure(llvm::to_vector(region->blocks()), *copy, nullptr);
      after = copy;
    } else {
      after = into.AddBasicBlock(name, after);
    }
    blocks_[block] = after;
  }
  for (const VPBlock* block : blocks) {
    for (const VPBlock* successor : block->successors()) {
      if (VPBlock* copy = blocks_.lookup(successor)) CopyOf(block)->AddSuccessor(copy);
    }
  }
  for (const VPBlock* block : blocks) {
    llvm::SmallVector<VPBlock*> order;
    for (const VPBlock* predecessor : block->predecessors()) {
      if (VPBlock* copy = blocks_.lookup(predecessor)) order.push_back(copy);
    }
    CopyOf(block)->SetPredecessorOrder(order);
  }
}

void Cloner::CloneRecipes(const VPBasicBlock& from) {
  VPBasicBlock* to = CopyOf(&from);
  for (const VPRecipe& recipe : from) {
    std::unique_ptr<VPRecipe> copy = recipe.CloneWith({}, recipe.ResultTypes());
    if (&to->plan() != &from.plan()) {
      copy->set_id(recipe.id());
      copy->set_source_id(recipe.source_id());
    }
    for (auto [old_value, new_value] : llvm::zip(recipe.results(), copy->results())) {
      values_[old_value] = new_value;
    }
    to->Insert(to->end(), std::move(copy));
  }
}

}  // namespace vplan
