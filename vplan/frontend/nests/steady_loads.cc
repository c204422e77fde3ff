#include "vplan/frontend/nests/steady_loads.h"

#include "llvm/Analysis/LoopIterator.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"

namespace vplan::nest {

SteadyLoads::SteadyLoads(llvm::Loop& root, const SourceAnalyses& analyses)
    : root_(root), evolution_(analyses.evolution) {
  llvm::LoopBlocksRPO order(&root);
  order.perform(&analyses.loops);
  bool has_written = false;
  for (llvm::BasicBlock* block : order) {
    // A copy must not fault, so the source must be sure to get to the load.
    const llvm::Loop& home = *analyses.loops.getLoopFor(block);
    if (&home != &root && !llvm::isMustProgress(&home)) break;
    const bool is_sure = analyses.dominators.dominates(block, root.getLoopLatch());
    for (llvm::Instruction& instruction : *block) {
      has_written |= instruction.mayWriteToMemory();
      if (!root.hasLoopInvariantOperands(&instruction)) continue;
      const bool uses_copy = llvm::any_of(instruction.operand_values(), [&](llvm::Value* operand) {
        return llvm::is_contained(copies_, operand);
      });
      auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction);
      if (load && is_sure && !load->getType()->isFloatingPointTy() && !(uses_copy && has_written)) {
        loads_.push_back(load);
        Copy(instruction);
      } else if (uses_copy && !load && llvm::isSafeToSpeculativelyExecute(&instruction)) {
        Copy(instruction);
      }
    }
  }
  Forget();
}

SteadyLoads::~SteadyLoads() {
  for (const auto [use, value] : uses_) use->set(value);
  Forget();
}

void SteadyLoads::Copy(llvm::Instruction& instruction) {
  llvm::Instruction* copy = copies_.emplace_back(instruction.clone());
  copy->insertBefore(root_.getLoopPreheader()->getTerminator()->getIterator());
  copy->dropUBImplyingAttrsAndMetadata();
  copy->dropUnknownNonDebugMetadata();
  copy->dropLocation();
  for (llvm::Use& use : llvm::make_early_inc_range(instruction.uses())) {
    if (!root_.contains(llvm::cast<llvm::Instruction>(use.getUser()))) continue;
    uses_.emplace_back(&use, &instruction);
    use.set(copy);
  }
}

void SteadyLoads::Forget() {
  if (uses_.empty()) return;
  evolution_.forgetAllLoops();
  evolution_.forgetBlockAndLoopDispositions();
}

}  // namespace vplan::nest
