#ifndef VPLAN_CODEGEN_COPY_BLOCKS_H_
#define VPLAN_CODEGEN_COPY_BLOCKS_H_

#include "llvm/ADT/SmallVector.h"
#include "llvm/Transforms/Utils/ValueMapper.h"

namespace vplan {

// Copies the blocks of a loop in LCSSA form to before `next`, and gives the copies in the same
// order. They use what `copies` maps values to, and are added to that. They leave for the loop's
// own exits, whose phis learn of them.
llvm::SmallVector<llvm::BasicBlock*> CopyBlocks(llvm::ArrayRef<llvm::BasicBlock*> blocks,
                                                llvm::BasicBlock& next,
                                                llvm::ValueToValueMapTy& copies);

}  // namespace vplan

#endif  // VPLAN_CODEGEN_COPY_BLOCKS_H_
