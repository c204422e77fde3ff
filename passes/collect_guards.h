#ifndef PASSES_COLLECT_GUARDS_H_
#define PASSES_COLLECT_GUARDS_H_

#include "passes/pass.h"

namespace vplan {

// Adds a run-time test for each pair of streams whose dependence is not known, or refuses the loop.
// After it, a dependence of unknown distance is safe as long as its two accesses keep their order;
// the alias classes record the pairs that need not even do that.
PassResult CollectGuards(VPlan& plan, const PassContext& context);

}  // namespace vplan

#endif  // PASSES_COLLECT_GUARDS_H_
