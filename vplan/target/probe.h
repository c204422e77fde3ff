#ifndef VPLAN_TARGET_PROBE_H_
#define VPLAN_TARGET_PROBE_H_

#include <deque>

#include "vplan/target/target.h"

namespace vplan {

// A recipe that is in no plan, for asking the target what a form would cost before choosing it.
class Probe {
 public:
  Probe(Opcode opcode, llvm::ArrayRef<VPType> operands, llvm::ArrayRef<VPType> results)
      : recipe_(opcode, {}, results) {
    for (const VPType& type : operands) recipe_.AddOperand(&values_.emplace_back(type, nullptr));
  }

  VPRecipe& recipe() { return recipe_; }
  Probe& Masked(const VPType& mask, bool masked = true) {
    if (masked) recipe_.SetMask(&values_.emplace_back(mask, nullptr));
    return *this;
  }
  Price On(const Target& target) const { return target.PriceOf(recipe_); }

 private:
  std::deque<VPResult> values_;
  VPRecipe recipe_;
};

}  // namespace vplan

#endif  // VPLAN_TARGET_PROBE_H_
