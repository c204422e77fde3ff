#ifndef PASSES_CLEANUP_REMOVE_DEAD_RECIPES_H_
#define PASSES_CLEANUP_REMOVE_DEAD_RECIPES_H_

#include "passes/pass.h"

namespace vplan {

// Removes what no store, branch or live-out depends on, cycles of phis included, so that it is not
// priced. A group load loses its unused fields, but for the first and the last: they say how much
// memory it may read in whole vectors.
PassResult RemoveDeadRecipes(VPlan& plan, const PassContext& context);

}  // namespace vplan

#endif  // PASSES_CLEANUP_REMOVE_DEAD_RECIPES_H_
