// Finds the blocks of a function, and copies each into a plan. Nothing here changes the IR.

#ifndef VPLAN_FRONTEND_BLOCKS_H_
#define VPLAN_FRONTEND_BLOCKS_H_

#include <memory>

#include "vplan/frontend/source_block.h"
#include "vplan/ir/plan.h"

namespace llvm {
class Function;
template <typename Unit, typename... Arguments>
class AnalysisManager;
}  // namespace llvm

namespace vplan {

// Whether a block of this function may be imported.
bool MayHaveBlocks(const llvm::Function& function);

enum class Reach : uint8_t {
  kOneBasicBlock,
  kAcrossBranches,  // It takes in small conditionals, and loops with a small constant trip count.
};

// The longest block from `begin` on, which must not be a phi. It is empty if a plan cannot hold
// that instruction. Loops must be in simplified form and in LCSSA.
SourceBlock FindBlock(llvm::Instruction& begin, Reach reach,
                      llvm::AnalysisManager<llvm::Function>& analyses);

// Whether it accesses one object so often that a vector might serve.
bool HasLikeAccesses(const SourceBlock& block);

// Its loops are unrolled, its branches become masks, and the arrays that it alone uses become
// values.
std::unique_ptr<VPlan> ImportBlock(const SourceBlock& block,
                                   llvm::AnalysisManager<llvm::Function>& analyses);

}  // namespace vplan

#endif  // VPLAN_FRONTEND_BLOCKS_H_
