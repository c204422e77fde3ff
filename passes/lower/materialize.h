#ifndef PASSES_LOWER_MATERIALIZE_H_
#define PASSES_LOWER_MATERIALIZE_H_

#include "passes/pass.h"

namespace vplan {

// Turns what a loop region implies into plain recipes: its VF, VF x UF, vector trip count and
// canonical induction variable, its count-controlled exit, and the inductions. A widened induction
// becomes a vector phi. This starts Phase::kLowered.
PassResult Materialize(VPlan& plan, const PassContext& context);

}  // namespace vplan

#endif  // PASSES_LOWER_MATERIALIZE_H_
