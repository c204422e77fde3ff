#ifndef VPLAN_VERIFIER_TYPE_RULES_H_
#define VPLAN_VERIFIER_TYPE_RULES_H_

#include <optional>
#include <string>

#include "vplan/ir/recipe.h"

namespace vplan {

// The part of the verifier that looks at one recipe alone: its arity, mask,
// types and attributes, as opcodes.def states them. Returns what is wrong.
std::optional<std::string> CheckTypeRules(const VPRecipe& recipe);

// Whether a value can have this type.
bool IsValidType(const VPType& type);

}  // namespace vplan

#endif  // VPLAN_VERIFIER_TYPE_RULES_H_
