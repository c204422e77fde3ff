#ifndef VPLAN_COST_TRIPS_H_
#define VPLAN_COST_TRIPS_H_

#include "llvm/ADT/SmallVector.h"
#include "vplan/ir/block.h"
#include "vplan/target/tuning.h"

namespace vplan {

// The trip counts that a loop is expected to have, with weights that add up to one.
llvm::SmallVector<tuning::TripCount> TripsOf(const LoopAttributes& loop);

}  // namespace vplan

#endif  // VPLAN_COST_TRIPS_H_
