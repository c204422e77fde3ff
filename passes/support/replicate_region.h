#ifndef PASSES_SUPPORT_REPLICATE_REGION_H_
#define PASSES_SUPPORT_REPLICATE_REGION_H_

#include <vector>

#include "vplan/ir/plan.h"

namespace vplan {

// Names the parts of a replicate region.
class ReplicateRegion {
 public:
  // Those of a plan, in order.
  static std::vector<ReplicateRegion> AllIn(const VPlan& plan);

  VPRegionBlock* region() const { return region_; }
  VPValue* mask() const { return region_->entry()->terminator()->operand(0); }
  // What runs in the lanes where the mask is true.
  VPBasicBlock* work() const { return cast<VPBasicBlock>(region_->entry()->successors().front()); }
  VPBasicBlock* phis() const { return region_->exiting(); }

  // Leads its predecessor to its successor instead. Nothing may use its values.
  void Erase() const;

 private:
  explicit ReplicateRegion(VPRegionBlock* region) : region_(region) {}

  VPRegionBlock* region_;
};

}  // namespace vplan

#endif  // PASSES_SUPPORT_REPLICATE_REGION_H_
