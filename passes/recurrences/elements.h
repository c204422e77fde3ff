#ifndef PASSES_RECURRENCES_ELEMENTS_H_
#define PASSES_RECURRENCES_ELEMENTS_H_

#include "passes/support/families.h"
#include "vplan/analysis/recurrences.h"

namespace vplan {

// Says which values depend on the recurrence.
using Dependent = llvm::function_ref<bool(const VPValue*)>;

// Gives the element of a value that the walk has passed, or of one that is off the cycle.
using ElementOf = llvm::function_ref<Element(VPValue*)>;

// Gives the element for the result of a recipe that is not a select.
using Step = llvm::function_ref<Element(const VPRecipe&, ElementOf, VPBuilder&)>;

// Builds the function that takes `variable` to `next`. No part of it depends on the variable. The
// caller has checked that all steps are of the family, and that no condition depends.
Element BuildElement(VPValue* next, const VPValue* variable, Dependent depends,
                     const Family& family, Step step);
// The function that one iteration applies.
Element BuildElement(const Cycle& cycle, const Family& family, Step step);

// The x for which `step` is `combiner(chain, x)`.
VPValue* BuildTerm(const VPRecipe& recipe, const AccumulationStep& step, Flags flags,
                   VPBuilder& builder);

// What a cycle does that combines terms and may start again.
struct Segment {
  VPValue* fresh;
  VPValue* restarts;
  VPValue* term;
};
Segment BuildSegment(const Cycle& cycle, const Accumulation& accumulation);

}  // namespace vplan

#endif  // PASSES_RECURRENCES_ELEMENTS_H_
