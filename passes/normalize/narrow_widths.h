#ifndef PASSES_NORMALIZE_NARROW_WIDTHS_H_
#define PASSES_NORMALIZE_NARROW_WIDTHS_H_

#include "passes/pass.h"

namespace vplan {

// Computes in fewer bits what C promoted to `int`, where the result provably fits or only its low
// bits are used. A vector then holds more lanes. A truncated induction becomes a narrow one.
//
//   %s = add (zext %a), (zext %b) : i32    =>    %t = add (zext %a), (zext %b) : i16
//                                                %s = zext %t : i32
PassResult NarrowWidths(VPlan& plan, const PassContext& context);

}  // namespace vplan

#endif  // PASSES_NORMALIZE_NARROW_WIDTHS_H_
