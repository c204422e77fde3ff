// What passes have decided about a vector loop before it is widened, and `widen` relies on. The
// plan must have passed the rest of the verifier.

#ifndef VPLAN_VERIFIER_DECISION_RULES_H_
#define VPLAN_VERIFIER_DECISION_RULES_H_

#include <optional>
#include <string>

#include "vplan/analysis/shapes.h"

namespace vplan {

struct Flaw {
  const VPRecipe* recipe;
  std::string text;
};

// The cycle of each phi has the form of its {role}.
std::optional<Flaw> CheckRoles(const VPRegionBlock& loop);

// The address of each access suits its {access}, and each group lies in one record.
std::optional<Flaw> CheckAccesses(const VPRegionBlock& loop, const Shapes& shapes);

// The loop has the properties that its plan lists as established.
std::optional<Flaw> CheckProperties(VPRegionBlock& loop, const Shapes& shapes);

}  // namespace vplan

#endif  // VPLAN_VERIFIER_DECISION_RULES_H_
