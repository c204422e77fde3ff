#ifndef PASSES_CLEANUP_HOIST_H_
#define PASSES_CLEANUP_HOIST_H_

#include "passes/pass.h"

namespace vplan {

// Moves each pure recipe out of as many loops as its operands allow, so that it is paid for once.
// What reads memory or may trap stays.
PassResult Hoist(VPlan& plan, const PassContext& context);

}  // namespace vplan

#endif  // PASSES_CLEANUP_HOIST_H_
