#include "vplan/codegen/copy_blocks.h"

#include "llvm/IR/CFG.h"
#include "llvm/IR/Instructions.h"
#include "llvm/Transforms/Utils/Cloning.h"

namespace vplan {

llvm::SmallVector<llvm::BasicBlock*> CopyBlocks(llvm::ArrayRef<llvm::BasicBlock*> blocks,
                                                llvm::BasicBlock& next,
                                                llvm::ValueToValueMapTy& copies) {
  llvm::SmallVector<llvm::BasicBlock*> copied;
  for (llvm::BasicBlock* block : blocks) {
    copied.push_back(llvm::CloneBasicBlock(block, copies, ".copy", block->getParent()));
    copied.back()->moveBefore(&next);
    copies[block] = copied.back();
  }
  llvm::remapInstructionsInBlocks(copied, copies);
  for (const auto [block, copy] : llvm::zip(blocks, copied)) {
    for (llvm::BasicBlock* to : llvm::successors(block)) {
      if (llvm::is_contained(blocks, to)) continue;
      for (llvm::PHINode& phi : to->phis()) {
        llvm::Value* value = phi.getIncomingValueForBlock(block);
        llvm::Value* mapped = copies.lookup(value);
        phi.addIncoming(mapped ? mapped : value, copy);
      }
    }
  }
  return copied;
}

}  // namespace vplan
