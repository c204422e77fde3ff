#ifndef PASSES_MEMORY_JOIN_NEIGHBOURS_H_
#define PASSES_MEMORY_JOIN_NEIGHBOURS_H_

#include "passes/pass.h"

namespace vplan {

// Makes one access of those to adjacent elements that would each go lane by lane: two samples to
// interpolate, the fields of a table's entry, the pixels across an edge, three channels of four.
//
//   %a = load %t[%k] : i8              %w = load %t[%k] : i16
//   %b = load %t[%k + 1] : i8    =>    %a = trunc %w,  %b = trunc (lshr %w, 8)
PassResult JoinNeighbours(VPlan& plan, const PassContext& context);

}  // namespace vplan

#endif  // PASSES_MEMORY_JOIN_NEIGHBOURS_H_
