#ifndef PASSES_RECURRENCES_CHOICES_H_
#define PASSES_RECURRENCES_CHOICES_H_

#include "passes/recurrences/elements.h"

namespace vplan {

// What a loop phi's next value comes to: `value` where `is_new` holds, and else the phi itself.
struct Choice {
  VPValue* is_new;
  VPValue* value;
};

// Whether only selects lead from `phi` to `next`, and none of their conditions depends on it.
bool IsChoice(const VPValue* next, const VPLoopPhiRecipe& phi, Dependent depends);
bool IsChoice(const Cycle& cycle);

// Flattens those selects. Neither part of the result depends on the recurrence.
Choice BuildChoice(VPValue* next, const VPLoopPhiRecipe& phi, Dependent depends);
Choice BuildChoice(const Cycle& cycle);

// Makes `select is_new, value, phi` the next value of `phi`.
void SetChoice(VPLoopPhiRecipe& phi, const Choice& choice, VPBuilder& builder);

}  // namespace vplan

#endif  // PASSES_RECURRENCES_CHOICES_H_
