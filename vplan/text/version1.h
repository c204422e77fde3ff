// Reads what version 1 of the plan text spelt differently. None of it is valid in version 2 with
// another meaning, so these apply to all text, whatever its version line says.

#ifndef VPLAN_TEXT_VERSION1_H_
#define VPLAN_TEXT_VERSION1_H_

#include "vplan/ir/plan.h"

namespace vplan::text {

// In version 1, {group}, {factor} and {offset} each stood for several attributes.
void SetAttributes(VPRecipe& recipe, llvm::MutableArrayRef<VPRecipe::Attribute> attributes);

// In version 1, only the names of a plan's vector loops told their duties.
void InferDuties(VPlan& plan);

}  // namespace vplan::text

#endif  // VPLAN_TEXT_VERSION1_H_
