#ifndef PASSES_REPEATABLE_H_
#define PASSES_REPEATABLE_H_

#include "passes/skeleton.h"

namespace vplan {

// When running an iteration a second time, less than a vector later, leaves memory as it was: no
// load then sees a store that it did not see the first time. The condition is built in the stage's
// check block. Null if it cannot hold.
VPValue* WhenRepeatable(const Skeleton& skeleton);

}  // namespace vplan

#endif  // PASSES_REPEATABLE_H_
