#ifndef PASSES_CLEANUP_CSE_H_
#define PASSES_CLEANUP_CSE_H_

#include "passes/pass.h"

namespace vplan {

// Common subexpression elimination: replaces a recipe by an equal one that dominates it, which
// keeps only the flags that both had. Two loads are equal only within a block, with no store
// between them that may alias.
//
//   %a = add nsw %x, %y         %a = add %x, %y
//   %b = add %y, %x       =>
PassResult EliminateCommonRecipes(VPlan& plan, const PassContext& context);

}  // namespace vplan

#endif  // PASSES_CLEANUP_CSE_H_
