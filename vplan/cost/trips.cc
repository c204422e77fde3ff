#include "vplan/cost/trips.h"

#include <cmath>

namespace vplan {
namespace {

llvm::SmallVector<tuning::TripCount> PriorOf(const LoopAttributes& loop) {
  if (loop.expected_trips != 0) return {{loop.expected_trips, 1}};
  if (loop.exit_chance == 0) {
    using Table = llvm::ArrayRef<tuning::TripCount>;
    return llvm::to_vector(loop.ragged      ? Table(tuning::kRaggedTrips)
                           : loop.block_row ? Table(tuning::kBlockRowTrips)
                           : loop.nested    ? Table(tuning::kNestedTrips)
                                            : Table(tuning::kUnknownTrips));
  }
  llvm::SmallVector<tuning::TripCount> trips = {tuning::kLongSearch};
  for (const auto& [multiple, weight] : tuning::kSearchLengths)
    trips.push_back(
        {static_cast<uint64_t>(std::ceil(multiple * 1000 / static_cast<double>(loop.exit_chance))),
         weight});
  return trips;
}

}  // namespace

llvm::SmallVector<tuning::TripCount> TripsOf(const LoopAttributes& loop) {
  llvm::SmallVector<tuning::TripCount> counts = PriorOf(loop);
  for (auto& [trips, weight] : counts) {
    if (loop.max_trips != 0) trips = std::min(trips, loop.max_trips);
    if (loop.resumes) trips = std::min(trips, tuning::kTripsPerRun);
  }
  return counts;
}

}  // namespace vplan
