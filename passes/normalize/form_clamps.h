#ifndef PASSES_NORMALIZE_FORM_CLAMPS_H_
#define PASSES_NORMALIZE_FORM_CLAMPS_H_

#include "passes/pass.h"

namespace vplan {

// Makes a minimum and a maximum of a clamp that is spelled with tests and bit tricks, or with a
// constant table. It goes by what the code computes, not by its shape. The backends turn the result
// into saturating instructions.
//
//   (x & ~255) ? ~x >> 31 : x,  as a byte    =>    smin (smax %x, 0), 255
PassResult FormClamps(VPlan& plan, const PassContext& context);

}  // namespace vplan

#endif  // PASSES_NORMALIZE_FORM_CLAMPS_H_
