#ifndef PASSES_WIDEN_SET_WIDTH_H_
#define PASSES_WIDEN_SET_WIDTH_H_

#include "passes/pass.h"

namespace vplan {

// Applies the candidate. It gives the vector loop its VF and UF, and copies its section (see
// skeleton.h) for each further loop that the candidate asks for. A section runs only if enough
// iterations are left. A trip count too short for all of them goes straight to the scalar loop.
//
//   peel       one vector, masked or partly repeated by the next, that reaches an aligned address
//   main       VF x UF iterations at a time
//   epilogue   narrower, or masked
//   last       one vector that ends at the limit, and so repeats some iterations
PassResult SetWidth(VPlan& plan, const PassContext& context);

}  // namespace vplan

#endif  // PASSES_WIDEN_SET_WIDTH_H_
