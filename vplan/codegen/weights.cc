#include "vplan/codegen/weights.h"

#include "llvm/IR/MDBuilder.h"
#include "vplan/ir/skeleton.h"

namespace vplan {
namespace {

llvm::MDNode* WeightsOf(double chance, llvm::LLVMContext& context) {
  // A run that the profile never saw may still come.
  const auto first = static_cast<uint32_t>(std::clamp(1000 * chance, 5.0, 995.0));
  return llvm::MDBuilder(context).createBranchWeights(first, 1000 - first);
}

uint32_t RepeatsOf(uint64_t trips) { return std::clamp<uint64_t>(trips, 1, UINT32_MAX) - 1; }

uint64_t LanesOf(const VPRegionBlock& loop) { return loop.loop().lanes().getKnownMinValue(); }

// That a test before a section leads on to it.
std::optional<double> ChanceToEnter(const VPBasicBlock& block) {
  const double passes = 1 - block.plan().info().hints.guard_failures / 1000.0;
  for (VPRegionBlock* loop : block.plan().VectorLoops()) {
    const LoopAttributes& attributes = loop->loop();
    const std::optional<Section> section = Section::Around(*loop);
    if (attributes.usual_trips.empty() || !section || section->check != &block ||
        block.successors().front() != loop->preheader()) {
      continue;
    }
    if (attributes.duty == Duty::kRow)
      return attributes.ShareOfRuns(LanesOf(*loop), LanesOf(*loop));
    if (attributes.duty == Duty::kMain)
      return passes * attributes.ShareOfRuns(attributes.folded ? 1 : LanesOf(*loop));
  }
  return std::nullopt;
}

}  // namespace

llvm::MDNode* WeightsOfBranch(const VPRecipe& branch) {
  llvm::LLVMContext& context = branch.plan().context();
  if (const std::optional<int64_t> likelihood = branch.Find(Attr::kLikelihood))
    return llvm::MDBuilder(context).createBranchWeights(*likelihood, 1000 - *likelihood);
  if (branch.parent()->EnclosingLoop()) return nullptr;
  const std::optional<double> chance = ChanceToEnter(*branch.parent());
  return chance ? WeightsOf(*chance, context) : nullptr;
}

llvm::MDNode* WeightsOfLatch(const VPRegionBlock& loop) {
  const uint64_t trips = loop.loop().MeanTrips();
  if (trips == 0) return nullptr;
  return llvm::MDBuilder(loop.plan().context())
      .createBranchWeights(1,
                           loop.loop().duty == Duty::kMain ? RepeatsOf(trips / LanesOf(loop)) : 1);
}

llvm::MDNode* WeightsOfExit(const VPRegionBlock& loop) {
  return loop.loop().usual_trips.empty() ? nullptr : WeightsOfLatch(loop);
}

void WeighRemainder(llvm::Instruction& latch, const llvm::BasicBlock& header, const VPlan& plan) {
  const auto loops = plan.VectorLoops();
  if (loops.empty() || latch.getNumSuccessors() != 2 ||
      !latch.hasMetadata(llvm::LLVMContext::MD_prof)) {
    return;
  }
  const uint32_t repeats =
      RepeatsOf(std::min(loops.back()->loop().MeanTrips(), LanesOf(*loops.back()) / 2 + 1));
  const bool repeats_first = latch.getSuccessor(0) == &header;
  latch.setMetadata(
      llvm::LLVMContext::MD_prof,
      llvm::MDBuilder(plan.context())
          .createBranchWeights(repeats_first ? repeats : 1, repeats_first ? 1 : repeats));
}

}  // namespace vplan
