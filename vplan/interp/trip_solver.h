#ifndef VPLAN_INTERP_TRIP_SOLVER_H_
#define VPLAN_INTERP_TRIP_SOLVER_H_

#include <cstdint>

#include "vplan/interp/draws.h"
#include "vplan/interp/interpreter.h"

namespace vplan::interp {

// Moves the live-ins of the plan's trip counts until the least count is `trips`, or as near as a
// short search gets. Counts are piecewise linear, so a probe and a jump usually do.
void SolveForTrips(const Survey& survey, uint64_t trips, Inputs& inputs, Random& random);

}  // namespace vplan::interp

#endif  // VPLAN_INTERP_TRIP_SOLVER_H_
