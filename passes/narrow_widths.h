#ifndef PASSES_NARROW_WIDTHS_H_
#define PASSES_NARROW_WIDTHS_H_

#include "passes/pass.h"

namespace vplan {

// Computes in fewer bits what C promoted to `int`, where the result provably fits or only its low
// bits are used. A vector then holds more lanes. A truncated induction becomes a narrow one.
//
//   %s = add (zext %a : i32), (zext %b : i32)    =>    %s = zext (add (zext %a : i16), (zext %b :
//   i16))
PassResult NarrowWidths(VPlan& plan, const PassContext& context);

}  // namespace vplan

#endif  // PASSES_NARROW_WIDTHS_H_
