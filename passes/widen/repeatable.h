#ifndef PASSES_WIDEN_REPEATABLE_H_
#define PASSES_WIDEN_REPEATABLE_H_

#include "vplan/ir/skeleton.h"

namespace vplan {

// The condition under which an iteration may run a second time, less than a vector later, and leave
// memory as it was. That needs each load to see the same value both times. The condition is built
// in the section's check block. Null if it can never hold.
VPValue* WhenRepeatable(const Skeleton& skeleton);

}  // namespace vplan

#endif  // PASSES_WIDEN_REPEATABLE_H_
