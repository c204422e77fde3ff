#ifndef PASSES_EXITS_SPLIT_EXITS_H_
#define PASSES_EXITS_SPLIT_EXITS_H_

#include "passes/pass.h"
#include "vplan/ir/skeleton.h"

namespace vplan {

// Gives each reason to leave an `exit-if` of its own, right where it is known. What follows can
// then count on no lane leaving, and loses its masks.
//
//   %b = load %q if !%a              exit-if %a
//   store %x, %r if !%a & !%b   =>   %b = load %q
//   exit-if %a | %b                  exit-if %b
//                                    store %x, %r
PassResult SplitExits(const Skeleton& skeleton, const PassContext& context);

}  // namespace vplan

#endif  // PASSES_EXITS_SPLIT_EXITS_H_
