#ifndef VPLAN_ANALYSIS_KNOTS_H_
#define VPLAN_ANALYSIS_KNOTS_H_

#include "llvm/ADT/SetVector.h"
#include "vplan/ir/block.h"

namespace vplan {

// The loop phis that depend on one another from iteration to iteration, with the recipes between
// them. It is a `Cycle` that may span several iterations.
class Knot {
 public:
  explicit Knot(VPLoopPhiRecipe& phi);

  // Empty if the phi does not depend on itself.
  llvm::ArrayRef<VPLoopPhiRecipe*> phis() const { return phis_; }
  // In the loop's order, without the phis.
  llvm::ArrayRef<VPRecipe*> recipes() const { return recipes_; }
  bool Contains(const VPValue* value) const { return members_.contains(value->def()); }
  // The other recipes of the loop that use its values.
  llvm::SetVector<VPRecipe*> Observers() const;
  // Whether anything outside it, but a `resume`, uses its values.
  bool IsObserved() const;

 private:
  const VPRegionBlock& loop_;
  llvm::SmallVector<VPLoopPhiRecipe*, 2> phis_;
  llvm::SmallVector<VPRecipe*> recipes_;
  llvm::SetVector<VPRecipe*> members_;
};

// The recipes of its loop that depend on `phi`, in this iteration or a later one.
llvm::SetVector<VPRecipe*> DependentsOf(const VPLoopPhiRecipe& phi);

}  // namespace vplan

#endif  // VPLAN_ANALYSIS_KNOTS_H_
