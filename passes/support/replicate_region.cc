#include "passes/support/replicate_region.h"

namespace vplan {

std::vector<ReplicateRegion> ReplicateRegion::AllIn(const VPlan& plan) {
  std::vector<ReplicateRegion> found;
  for (VPBlock* block : BlocksIn(plan.root())) {
    auto* region = dyn_cast<VPRegionBlock>(block);
    if (region && region->IsReplicate()) found.push_back(ReplicateRegion(region));
  }
  return found;
}

void ReplicateRegion::Erase() const {
  VPBlock* before = region_->predecessors().front();
  before->RemoveSuccessor(region_);
  region_->TransferSuccessors(before);
  region_->parent()->EraseBlock(region_);
}

}  // namespace vplan
