#ifndef PASSES_LOWER_CLAMP_CONVERSIONS_H_
#define PASSES_LOWER_CLAMP_CONVERSIONS_H_

#include "passes/pass.h"

namespace vplan {

// Spells out a saturating conversion to integers, as Rust's `as` is, where the target would do it
// lane by lane.
//
//   fptosi.sat %x : <8 x i16>    =>    trunc (fptosi (clamp (isnan %x ? 0 : %x), -32768, 32767))
PassResult ClampConversions(VPlan& plan, const PassContext& context);

}  // namespace vplan

#endif  // PASSES_LOWER_CLAMP_CONVERSIONS_H_
