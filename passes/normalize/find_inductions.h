#ifndef PASSES_NORMALIZE_FIND_INDUCTIONS_H_
#define PASSES_NORMALIZE_FIND_INDUCTIONS_H_

#include "passes/pass.h"
#include "vplan/ir/skeleton.h"

namespace vplan {

// Replaces each loop phi that moves by an invariant step with a function of the canonical induction
// variable, in the vector loop and its children. It then needs no place in the section's phis.
// Invariant recipes move to the guards block first, where steps and guards can use them.
//
//   %i = loop-phi %n, %next
//   %next = add nsw %i, -1      =>    %i = induction nsw %n, -1, %iv
PassResult FindInductions(const Skeleton& skeleton, const PassContext& context);

}  // namespace vplan

#endif  // PASSES_NORMALIZE_FIND_INDUCTIONS_H_
