#ifndef PASSES_EXITS_READ_AHEAD_H_
#define PASSES_EXITS_READ_AHEAD_H_

#include "passes/pass.h"
#include "vplan/ir/skeleton.h"

namespace vplan {

// Marks the loads that decide an early exit with {access=ahead}. A vector loop must load all lanes
// before it knows which one leaves, so these read elements that the source never would. `widen`
// keeps them within pages that the source is sure to touch. A division gets a divisor that cannot
// trap. Refuses a loop whose exits depend on anything else that may.
PassResult ReadAhead(const Skeleton& skeleton, const PassContext& context);

}  // namespace vplan

#endif  // PASSES_EXITS_READ_AHEAD_H_
