#ifndef PASSES_NORMALIZE_PREDICATE_H_
#define PASSES_NORMALIZE_PREDICATE_H_

#include "passes/pass.h"

namespace vplan {

// Turns the branches of a vector loop into masks, and its phis into blends. Only what may trap or
// write is masked. A conditional child loop keeps one branch, which skips it if no lane enters.
//
//   branch %c, then, join
//   then:  store %x, %p          =>    store %x, %p if %c
//   join:  %y = phi %a, %b             %y = blend %a, %c, %b
PassResult PredicateLoops(VPlan& plan, const PassContext& context);

}  // namespace vplan

#endif  // PASSES_NORMALIZE_PREDICATE_H_
