#ifndef PASSES_WIDEN_WIDEN_H_
#define PASSES_WIDEN_WIDEN_H_

#include "passes/pass.h"

namespace vplan {

// Makes each iteration of a vector loop do the work of VF x UF. A uniform recipe stays one scalar.
// Any other becomes a vector recipe, or a scalar per lane where its {access} says so or where it
// only computes addresses for such recipes. Loop phis are widened by their {role}.
//
//   %x = load %p             WIDEN %x = load %p : <8 x float>
//   %y = fmul %x, %a    =>   WIDEN %y = fmul %x, (broadcast %a)
PassResult Widen(VPlan& plan, const PassContext& context);

}  // namespace vplan

#endif  // PASSES_WIDEN_WIDEN_H_
