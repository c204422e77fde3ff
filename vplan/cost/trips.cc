#include "vplan/cost/trips.h"

#include <cmath>

namespace vplan {
namespace {

// Another input brings other counts, so no plan should be poor at them.
constexpr tuning::TripCount kOtherRun = {45, 0.03};

// Each count weighs as much as the time that its runs take.
llvm::SmallVector<tuning::TripCount> UsualTripsOf(const LoopAttributes& loop) {
  llvm::SmallVector<tuning::TripCount> counts;
  double all = 0;
  for (const auto [trips, runs] : loop.usual_trips) {
    counts.push_back(
        {trips, static_cast<double>(runs) * (static_cast<double>(trips) + tuning::kLoopOverhead)});
    all += counts.back().weight;
  }
  for (tuning::TripCount& count : counts) count.weight *= (1 - kOtherRun.weight) / all;
  counts.push_back(kOtherRun);
  return counts;
}

llvm::SmallVector<tuning::TripCount> PriorOf(const LoopAttributes& loop) {
  if (loop.expected_trips != 0) return {{loop.expected_trips, 1}};
  if (!loop.usual_trips.empty()) return UsualTripsOf(loop);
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
    if (loop.resumes)
      trips = std::min(trips, loop.usual_stretch ? loop.usual_stretch : tuning::kTripsPerRun);
  }
  return counts;
}

}  // namespace vplan
