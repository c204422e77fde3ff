#ifndef PASSES_MEMORY_SCHEDULE_H_
#define PASSES_MEMORY_SCHEDULE_H_

#include "passes/pass.h"

namespace vplan {

// Orders the body so that lanes can run in lockstep: each value before its uses, the source of each
// dependence before its sink, and the next value of a first-order recurrence before the uses of its
// phi. Where no order serves all dependences, the loop's lanes are capped at the distance of those
// left out. Recipes keep their order where they can.
//
//   %x = load a[i - 1]          store %y, a[i]
//   store %y, a[i]        =>    %x = load a[i - 1]
PassResult Schedule(VPlan& plan, const PassContext& context);

}  // namespace vplan

#endif  // PASSES_MEMORY_SCHEDULE_H_
