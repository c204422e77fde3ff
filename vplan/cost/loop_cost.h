#ifndef VPLAN_COST_LOOP_COST_H_
#define VPLAN_COST_LOOP_COST_H_

#include "vplan/cost/cost.h"

namespace vplan {

// What `work` takes when nothing waits for a result, and the parts of the processor contend.
double CyclesOf(const Price& work);

// The cycles of one iteration of a top-level loop, child loops included. `total` is left at zero.
PlanCost PriceIteration(const VPRegionBlock& loop, const Target& target);

// Whether the planner may give `loop` a first vector that aligns it. That seldom repays a nested or
// a cold loop.
bool MayBePeeled(const VPRegionBlock& loop);

// The cycles of a block outside the loops.
double PriceBlock(const VPBasicBlock& block, const Target& target);

}  // namespace vplan

#endif  // VPLAN_COST_LOOP_COST_H_
