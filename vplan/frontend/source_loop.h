#ifndef VPLAN_FRONTEND_SOURCE_LOOP_H_
#define VPLAN_FRONTEND_SOURCE_LOOP_H_

#include <vector>

namespace llvm {
class BasicBlock;
class PHINode;
}  // namespace llvm

namespace vplan {

// Where the plans of a loop belong in the IR. It refers to no analysis, so it stays valid while the
// backend replaces other loops of the function.
//
// The handles in a plan are all `const llvm::Value*`:
//   - a recipe's is its instruction;
//   - a loop's is the branch that ends its latch;
//   - a live-in's is its value, or the header of an enclosing loop, which stands for the number of
//     iterations that this loop has completed.
//
// Where the plan resumes, the loop's own header and the phis there are live-ins too. They stand for
// the number of the iteration at which the plan starts, and for their values in it.
struct SourceLoop {
  struct Exit {
    llvm::BasicBlock* block;  // Null for a side exit, which only the source loop itself takes.
    std::vector<llvm::PHINode*> live_outs;  // One per operand of `leave`.
  };

  llvm::BasicBlock* preheader = nullptr;
  llvm::BasicBlock* header = nullptr;
  std::vector<llvm::BasicBlock*> blocks;
  std::vector<Exit> exits;  // By the number that `leave` gives.
  // The blocks that enter an enclosing loop from outside it.
  struct Entry {
    llvm::BasicBlock* from;
    llvm::BasicBlock* header;
  };
  std::vector<Entry> enclosing_entries;
  std::vector<llvm::BasicBlock*> asides;  // The blocks to which its side exits lead.
};

}  // namespace vplan

#endif  // VPLAN_FRONTEND_SOURCE_LOOP_H_
