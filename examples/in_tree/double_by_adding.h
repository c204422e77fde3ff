#ifndef EXAMPLES_IN_TREE_DOUBLE_BY_ADDING_H_
#define EXAMPLES_IN_TREE_DOUBLE_BY_ADDING_H_

#include "passes/pass.h"

namespace vplan {

// Doubles a vector of integers by adding it to itself. Every processor adds at least as fast as it
// multiplies, and most have no multiplication of bytes at all.
//
//   %y = mul %x, (broadcast 2)    =>    %y = add %x, %x
PassResult DoubleByAdding(VPlan& plan, const PassContext& context);

}  // namespace vplan

#endif  // EXAMPLES_IN_TREE_DOUBLE_BY_ADDING_H_
