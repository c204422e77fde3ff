#ifndef PASSES_NESTS_MAKE_CHILD_LOOPS_UNIFORM_H_
#define PASSES_NESTS_MAKE_CHILD_LOOPS_UNIFORM_H_

#include "passes/pass.h"

namespace vplan {

// Makes all lanes run each child loop together. A child whose exit varies runs while any lane is
// live, and each lane keeps the values with which it left. A child that only some lanes enter is
// masked.
//
//   %x = ...                   %live = loop-phi true, %still
//   loop-until %done     =>    %x = ... if %live
//   use %x                     %kept = select %live, %x, (loop-phi poison, %kept)
//                              %still = %live & !%done
//                              loop-until !any(%still)
//                              use %kept
PassResult MakeChildLoopsUniform(VPlan& plan, const PassContext& context);

}  // namespace vplan

#endif  // PASSES_NESTS_MAKE_CHILD_LOOPS_UNIFORM_H_
