#ifndef PASSES_MEMORY_FORWARD_STORES_H_
#define PASSES_MEMORY_FORWARD_STORES_H_

#include "passes/pass.h"

namespace vplan {

// Carries a stored value in phis to the loads that read it a few iterations later. The dependence
// becomes a recurrence, which may have a parallel form, and no load waits for a store.
//
//   %x = load a[i - 1]            %x = loop-phi (load a[start - 1]), %y
//   store %y, a[i]         =>     store %y, a[i]
PassResult ForwardStores(VPlan& plan, const PassContext& context);

}  // namespace vplan

#endif  // PASSES_MEMORY_FORWARD_STORES_H_
