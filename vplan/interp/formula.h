#ifndef VPLAN_INTERP_FORMULA_H_
#define VPLAN_INTERP_FORMULA_H_

#include <optional>

#include "llvm/ADT/DenseMap.h"
#include "vplan/interp/interpreter.h"

namespace vplan::interp {

// Computes scalars that follow from the live-ins and the number of an iteration of the outermost
// loop, whatever the control flow and with no run of the plan.
class Formula {
 public:
  explicit Formula(const Inputs& inputs, uint64_t iteration = 0)
      : inputs_(inputs), iteration_(iteration) {}

  // Nothing if `value` depends on memory, on the path taken or on a child loop, or if it ends a
  // very long chain of recipes.
  std::optional<Lane> Evaluate(const VPValue* value);

 private:
  std::optional<Lane> Compute(const VPValue* value);
  std::optional<Lane> Advance(const VPLoopPhiRecipe& phi);

  const Inputs& inputs_;
  uint64_t iteration_;
  unsigned depth_ = 0;
  llvm::DenseMap<const VPValue*, std::optional<Lane>> known_;
};

}  // namespace vplan::interp

#endif  // VPLAN_INTERP_FORMULA_H_
