#ifndef PASSES_LOWER_PAIR_PRODUCTS_H_
#define PASSES_LOWER_PAIR_PRODUCTS_H_

#include "passes/pass.h"

namespace vplan {

// Makes the 32-bit sums of a filter or a colour matrix two terms at a time, where the factors fit
// 16 bits and the target multiplies and adds pairs in one instruction.
//
//   (sext %a) * %x + (sext %b) * %y    =>    mul-add-pairs [a0 b0 a1 b1 ...], [x y x y ...]
//
// Where %b is loaded from one element after %a, the two are such pairs as they stand: %a for the
// even lanes, and %b for the odd ones.
PassResult PairProducts(VPlan& plan, const PassContext& context);

}  // namespace vplan

#endif  // PASSES_LOWER_PAIR_PRODUCTS_H_
