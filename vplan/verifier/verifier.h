// Checks a plan. verifier.cc lists the invariants.

#ifndef VPLAN_VERIFIER_VERIFIER_H_
#define VPLAN_VERIFIER_VERIFIER_H_

#include <optional>
#include <string>

#include "vplan/ir/plan.h"

namespace vplan {

struct VerifierError {
  // Complete in itself: "'add' (%sum) in block 'body': operand 1 does not
  // dominate it".
  std::string message;
  const VPRecipe* recipe = nullptr;  // The recipe at fault, if it is one.
  const VPBlock* block = nullptr;    // Its block, or the block at fault, or null.
};

// The first broken invariant, if any.
std::optional<VerifierError> Verify(const VPlan& plan);

}  // namespace vplan

#endif  // VPLAN_VERIFIER_VERIFIER_H_
