#ifndef PASSES_LOWER_FORM_LANE_MASKS_H_
#define PASSES_LOWER_FORM_LANE_MASKS_H_

#include "passes/pass.h"

namespace vplan {

// Spells the mask of a folded tail as `active-lane-mask`, which a target computes from the two
// scalars, with no vector of 64-bit indices.
//
//   icmp ult (widen-canonical-iv %iv), (broadcast %limit)    =>    active-lane-mask %iv, %limit
PassResult FormLaneMasks(VPlan& plan, const PassContext& context);

}  // namespace vplan

#endif  // PASSES_LOWER_FORM_LANE_MASKS_H_
