#ifndef PASSES_FIND_INDUCTIONS_H_
#define PASSES_FIND_INDUCTIONS_H_

#include "passes/pass.h"

namespace vplan {

// Replaces each loop phi that moves by an invariant step with a function of the canonical induction
// variable, in the vector loop and its children. It then needs no place in the stage's phis.
// Invariant recipes move to the guards block first, where steps and guards can use them.
//
//   %i = loop-phi %n, %next
//   %next = add nsw %i, -1      =>    %i = induction nsw %n, -1, %iv
PassResult FindInductions(VPlan& plan, const PassContext& context);

}  // namespace vplan

#endif  // PASSES_FIND_INDUCTIONS_H_
