#ifndef PASSES_MEMORY_REUSE_PREVIOUS_LOADS_H_
#define PASSES_MEMORY_REUSE_PREVIOUS_LOADS_H_

#include "passes/pass.h"
#include "vplan/ir/skeleton.h"

namespace vplan {

// Replaces a load through the previous iteration's index by the value that that iteration loaded.
// Periodic stencils have such indices, which start from the other end and so are no inductions.
//
//   %j = loop-phi %last, %i
//   %x = load u[%j]            =>    %x = loop-phi (load u[%last]), %y
//   %y = load u[%i]
PassResult ReusePreviousLoads(const Skeleton& skeleton, const PassContext& context);

}  // namespace vplan

#endif  // PASSES_MEMORY_REUSE_PREVIOUS_LOADS_H_
