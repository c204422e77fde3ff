#ifndef PASSES_FIND_DIVIDED_ACCESSES_H_
#define PASSES_FIND_DIVIDED_ACCESSES_H_

#include "passes/pass.h"

namespace vplan {

// Marks the accesses that stay at one element for a power of two of iterations: loads such as
// `valid[i / 8]`, and updates that pack a bit per iteration, as `words[i / 64] |= flag << i % 64`.
PassResult FindDividedAccesses(VPlan& plan, const PassContext& context);

}  // namespace vplan

#endif  // PASSES_FIND_DIVIDED_ACCESSES_H_
