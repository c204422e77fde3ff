#ifndef PASSES_SUPPORT_CHILD_COUNTS_H_
#define PASSES_SUPPORT_CHILD_COUNTS_H_

#include "vplan/analysis/affine.h"
#include "vplan/ir/skeleton.h"

namespace vplan {

// The highest value of the canonical induction variable of `child`, a loop inside the vector loop,
// or null if nothing bounds it. It is built among the guards, and may add one.
VPValue* LastIterationOf(const VPRegionBlock& child, AffineAnalysis& affine,
                         const Skeleton& skeleton);

// What a value gains in each iteration of a loop.
struct Stride {
  const VPRegionBlock* loop;
  Polynomial step;
};

// Those of `source` in the loops around `recipe`, from the innermost to the vector loop. `source`
// is left with the rest.
llvm::SmallVector<Stride> TakeStrides(Polynomial& source, const VPRecipe& recipe,
                                      AffineAnalysis& affine);

}  // namespace vplan

#endif  // PASSES_SUPPORT_CHILD_COUNTS_H_
