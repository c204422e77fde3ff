#ifndef PASSES_CHOICES_H_
#define PASSES_CHOICES_H_

#include <optional>

#include "vplan/analysis/recurrences.h"
#include "vplan/ir/builder.h"

namespace vplan {

// What a loop phi's next value comes to: `value` where `is_new` holds, and else the phi itself.
struct Choice {
  VPValue* is_new;
  VPValue* value;
};

// Flattens the selects from `phi` to `next`. `depends` says which values depend on the recurrence;
// both parts of the result are free of them.
std::optional<Choice> MatchChoice(VPValue* next, const VPLoopPhiRecipe& phi,
                                  llvm::function_ref<bool(const VPValue*)> depends,
                                  VPBuilder& builder);
// The same for a whole cycle.
std::optional<Choice> MatchChoice(const Cycle& cycle);

// Makes `select is_new, value, phi` the next value of `phi`.
void SetChoice(VPLoopPhiRecipe& phi, const Choice& choice, VPBuilder& builder);

}  // namespace vplan

#endif  // PASSES_CHOICES_H_
