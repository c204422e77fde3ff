#ifndef PASSES_MEMORY_UNMASK_LOOKAHEAD_H_
#define PASSES_MEMORY_UNMASK_LOOKAHEAD_H_

#include "passes/pass.h"
#include "vplan/ir/skeleton.h"

namespace vplan {

// Drops the mask of a load whose bytes a later iteration is sure to access, and leaves the last
// iterations, which have no such successor, to the scalar loop. Few targets can mask a load of
// bytes, and a load that decides an exit cannot read ahead under a mask.
//
//   %x = load a[i]                      %x = load a[i]
//   %y = load a[i + 1] if %m     =>     %y = load a[i + 1]
PassResult UnmaskLookahead(const Skeleton& skeleton, const PassContext& context);

}  // namespace vplan

#endif  // PASSES_MEMORY_UNMASK_LOOKAHEAD_H_
