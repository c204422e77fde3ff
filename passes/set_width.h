#ifndef PASSES_SET_WIDTH_H_
#define PASSES_SET_WIDTH_H_

#include "passes/pass.h"

namespace vplan {

// Applies the candidate: gives the vector loop its VF and UF, copies its stage for each other loop
// that the candidate asks for, and makes each stage run only if enough iterations are left. A trip
// count too short for every stage goes straight to the scalar loop, ahead of the guards.
//
//   peel       reaches an aligned address: one vector, masked or partly repeated by the next stage
//   main
//   epilogue   narrower, or masked
//   last       one vector that ends at the limit, and so repeats some iterations
PassResult SetWidth(VPlan& plan, const PassContext& context);

}  // namespace vplan

#endif  // PASSES_SET_WIDTH_H_
