#include "vplan/cost/cost.h"

#include <cmath>

#include "vplan/cost/loop_cost.h"

namespace vplan {
namespace {

// What it takes to start a loop and to leave it.
constexpr double kLoopOverhead = 2;

struct TripCount {
  uint64_t trips;
  double weight;
};

// Where nothing is known, loops are taken to be short a good part of the time. The counts leave
// differing remainders, so that no width is favoured.
constexpr TripCount kUnknownTrips[] = {{7, 0.05},  {13, 0.08},  {22, 0.1},   {31, 0.08}, {45, 0.07},
                                       {90, 0.07}, {299, 0.15}, {1501, 0.2}, {8214, 0.2}};

// The geometric mean of the cycles per iteration.
double Expect(const LoopAttributes& loop, llvm::function_ref<double(uint64_t)> cycles) {
  if (loop.expected_trips)
    return cycles(loop.expected_trips) / static_cast<double>(loop.expected_trips);
  double sum = 0;
  for (auto [trips, weight] : kUnknownTrips) {
    if (loop.max_trips) trips = std::min(trips, loop.max_trips);
    sum += weight * std::log(cycles(trips) / static_cast<double>(trips));
  }
  return std::exp(sum);
}

struct StageCost {
  uint64_t lanes;
  bool folded;
  double check;   // Paid even if the stage is skipped.
  double around;  // The preheader and the exit block.
  double iteration;
};

}  // namespace

PlanCost PriceScalarPlan(const VPlan& plan, const Target& target) {
  const auto loops = plan.Loops(LoopKind::kSource);
  if (loops.empty()) return {};
  PlanCost cost = PriceIteration(*loops.front(), target);
  cost.total = Expect(loops.front()->loop(), [&](uint64_t trips) {
    return kLoopOverhead + static_cast<double>(trips) * cost.iteration();
  });
  return cost;
}

PlanCost PriceVectorPlan(const VPlan& plan, const Target& target, const PlanCost& scalar) {
  const auto loops = plan.VectorLoops();
  if (loops.empty()) return scalar;
  PlanCost cost;
  std::vector<StageCost> stages;
  double entry = 0;
  double pending = 0;  // The blocks since the last loop.
  for (const VPBlock* block : plan.root().blocks()) {
    if (block == plan.entry()) {
      // Most of it is in the source already.
      entry = 2 / target.machine().issue_width;
    } else if (llvm::is_contained(loops, block)) {
      const auto& loop = *cast<VPRegionBlock>(block);
      const PlanCost iteration = PriceIteration(loop, target);
      if (stages.empty()) cost = iteration;
      const double preheader = PriceBlock(*loop.preheader(), target);
      const double exit = PriceBlock(*loop.exit_block(), target);
      stages.push_back({static_cast<uint64_t>(target.ExpectedLanes(loop.loop().lanes())),
                        loop.loop().folded, pending - preheader, preheader + exit + kLoopOverhead,
                        iteration.iteration()});
      pending = -exit;
    } else if (const auto* basic = dyn_cast<VPBasicBlock>(block);
               basic && stages.size() < loops.size()) {
      pending += PriceBlock(*basic, target);
    }
  }

  cost.total = Expect(loops.front()->loop(), [&](uint64_t trips) {
    double cycles = entry;
    if (stages.back().folded || trips >= stages.back().lanes) {
      for (const StageCost& stage : stages) {
        const uint64_t count =
            stage.folded ? llvm::divideCeil(trips, stage.lanes) : trips / stage.lanes;
        cycles +=
            stage.check + (count ? stage.around + static_cast<double>(count) * stage.iteration : 0);
        trips -= std::min(trips, count * stage.lanes);
      }
    }
    return cycles + (trips ? kLoopOverhead + static_cast<double>(trips) * scalar.iteration() : 0);
  });
  const auto lanes = static_cast<double>(stages.front().lanes);
  cost.throughput /= lanes;
  cost.latency /= lanes;
  cost.penalties /= lanes;
  for (auto& [id, cycles] : cost.recipes) cycles /= lanes;
  return cost;
}

}  // namespace vplan
