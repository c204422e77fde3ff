#ifndef PASSES_CLEANUP_SIMPLIFY_H_
#define PASSES_CLEANUP_SIMPLIFY_H_

#include "passes/pass.h"

namespace vplan {

// Folds constants, identities, casts of casts, redundant masks and reversals that cancel, then
// removes what is dead. It leaves the rest of algebra to LLVM: its aim is that later passes see
// plain patterns, and that the cost model does not price what will vanish.
PassResult Simplify(VPlan& plan, const PassContext& context);

}  // namespace vplan

#endif  // PASSES_CLEANUP_SIMPLIFY_H_
