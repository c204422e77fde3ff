#ifndef VPLAN_ANALYSIS_RANGES_H_
#define VPLAN_ANALYSIS_RANGES_H_

#include "llvm/ADT/DenseMap.h"
#include "llvm/IR/ConstantRange.h"
#include "vplan/ir/plan.h"

namespace vplan {

// The range of each integer value of a scalar plan, in the iterations that the source runs.
class Ranges {
 public:
  explicit Ranges(const VPlan& plan);

  // Full for a value made after the analysis, unless it was `Set`.
  llvm::ConstantRange Of(const VPValue* value) const;
  void Set(const VPValue* value, const llvm::ConstantRange& range) {
    ranges_.insert_or_assign(value, range);
  }

  // Computes that of the result again, from those of the operands.
  void Update(const VPRecipe& recipe);

  bool FitsUnsigned(const VPValue* value, unsigned bits) const {
    return Of(value).getActiveBits() <= bits;
  }
  bool FitsSigned(const VPValue* value, unsigned bits) const {
    return Of(value).getMinSignedBits() <= bits;
  }

 private:
  llvm::ConstantRange Compute(const VPRecipe& recipe) const;

  llvm::DenseMap<const VPValue*, llvm::ConstantRange> ranges_;
};

}  // namespace vplan

#endif  // VPLAN_ANALYSIS_RANGES_H_
