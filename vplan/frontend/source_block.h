#ifndef VPLAN_FRONTEND_SOURCE_BLOCK_H_
#define VPLAN_FRONTEND_SOURCE_BLOCK_H_

#include <vector>

namespace llvm {
class BasicBlock;
class Instruction;
}  // namespace llvm

namespace vplan {

// A stretch of IR with one way in and one way out, in which each loop has a small constant trip
// count. Its plan is straight code. The handles in that plan are as for a SourceLoop.
struct SourceBlock {
  // A basic block or a loop.
  struct Piece {
    llvm::BasicBlock* block;  // Of a loop, its header.
    bool is_conditional = false;
    unsigned trips = 0;  // 0 unless it is a loop.
    std::vector<Piece> body;
  };

  llvm::Instruction* begin = nullptr;  // In the first piece.
  llvm::Instruction* end = nullptr;    // In the last piece, and no longer part of the block.
  std::vector<Piece> pieces;
  std::vector<llvm::Instruction*> instructions;  // Each once, in order.
  std::vector<llvm::Instruction*> live_outs;     // One per operand of `leave`.
};

}  // namespace vplan

#endif  // VPLAN_FRONTEND_SOURCE_BLOCK_H_
