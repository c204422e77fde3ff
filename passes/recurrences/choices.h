#ifndef PASSES_RECURRENCES_CHOICES_H_
#define PASSES_RECURRENCES_CHOICES_H_

#include <optional>

#include "vplan/analysis/recurrences.h"
#include "vplan/ir/builder.h"

namespace vplan {

// What a loop phi's next value comes to: `value` where `is_new` holds, and else the phi itself.
struct Choice {
  VPValue* is_new;
  VPValue* value;
};

// Says which values depend on the recurrence.
using Dependent = llvm::function_ref<bool(const VPValue*)>;

// Whether only selects lead from `phi` to `next`, and none of their conditions depends on it.
bool IsChoice(const VPValue* next, const VPLoopPhiRecipe& phi, Dependent depends);
bool IsChoice(const Cycle& cycle);

// Flattens those selects. Neither part of the result depends on the recurrence.
Choice BuildChoice(VPValue* next, const VPLoopPhiRecipe& phi, Dependent depends,
                   VPBuilder& builder);
Choice BuildChoice(const Cycle& cycle);

// `condition ? a : b` for masks, as a conjunction where one of them is false.
VPValue* SelectMask(VPValue* condition, VPValue* a, VPValue* b, VPBuilder& builder);

// Makes `select is_new, value, phi` the next value of `phi`.
void SetChoice(VPLoopPhiRecipe& phi, const Choice& choice, VPBuilder& builder);

}  // namespace vplan

#endif  // PASSES_RECURRENCES_CHOICES_H_
