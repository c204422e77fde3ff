#ifndef PASSES_NORMALIZE_REMOVE_REDUNDANT_INDUCTION_CASTS_H_
#define PASSES_NORMALIZE_REMOVE_REDUNDANT_INDUCTION_CASTS_H_

#include "passes/pass.h"
#include "vplan/ir/skeleton.h"

namespace vplan {

// Drops casts between an induction and an address, under a guard that the induction does not wrap.
// The address is then affine. LLVM also spells such casts as masks and as pairs of shifts. In a
// child loop, the guard covers each of its iterations too.
//
//   %i = induction %s, 1, %iv : i32         guard %s + limit - 1 does not wrap
//   %x = zext %i : i64                =>    %x = induction (zext %s), 1, %iv : i64
PassResult RemoveRedundantInductionCasts(const Skeleton& skeleton, const PassContext& context);

}  // namespace vplan

#endif  // PASSES_NORMALIZE_REMOVE_REDUNDANT_INDUCTION_CASTS_H_
