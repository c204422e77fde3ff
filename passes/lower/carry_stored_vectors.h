#ifndef PASSES_LOWER_CARRY_STORED_VECTORS_H_
#define PASSES_LOWER_CARRY_STORED_VECTORS_H_

#include "passes/pass.h"

namespace vplan {

// Keeps a stored vector in a register for the next iteration, if that would load just it. The load
// would wait for the store, and both lie on the chain that sets the loop's pace.
//
//   x = load a[i - 4 ..]                x = loop-phi (load a[-4 ..]), y
//   store y = f(x), a[i ..]      =>     store y = f(x), a[i ..]
PassResult CarryStoredVectors(VPlan& plan, const PassContext& context);

}  // namespace vplan

#endif  // PASSES_LOWER_CARRY_STORED_VECTORS_H_
