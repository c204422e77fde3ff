#ifndef PASSES_WIDEN_REMOVE_REDUNDANT_CANONICAL_IVS_H_
#define PASSES_WIDEN_REMOVE_REDUNDANT_CANONICAL_IVS_H_

#include "passes/pass.h"

namespace vplan {

// Lets a folded tail's mask use a widened source induction that counts as the canonical one does,
// which saves a vector register and its increment.
//
//   %w = widen-canonical-iv %iv              %i = widen-induction 0, 1, %iv
//   %m = icmp ult %w, %n               =>    %m = icmp ult %i, %n
//   %i = widen-induction 0, 1, %iv
PassResult RemoveRedundantCanonicalIvs(VPlan& plan, const PassContext& context);

}  // namespace vplan

#endif  // PASSES_WIDEN_REMOVE_REDUNDANT_CANONICAL_IVS_H_
