#ifndef PASSES_NORMALIZE_LINEARIZE_ADDRESSES_H_
#define PASSES_NORMALIZE_LINEARIZE_ADDRESSES_H_

#include "passes/pass.h"
#include "vplan/ir/skeleton.h"

namespace vplan {

// Rewrites each affine address as one induction, with no flags, so that it is right in lane 0 even
// where that lane is masked off. An access through a choice of affine addresses becomes a masked
// access to each, in place of a gather or scatter.
//
//   %x = load (select %c, %p, %q)    =>    %x = select %c, (load %p if %c), (load %q if !%c)
PassResult LinearizeAddresses(const Skeleton& skeleton, const PassContext& context);

}  // namespace vplan

#endif  // PASSES_NORMALIZE_LINEARIZE_ADDRESSES_H_
