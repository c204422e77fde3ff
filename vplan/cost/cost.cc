#include "vplan/cost/cost.h"

#include <cmath>

#include "vplan/cost/loop_cost.h"

namespace vplan {
namespace {

// What it takes to start a loop and to leave it.
constexpr double kLoopOverhead = 2;
// After an early exit the scalar loop waits to learn where to resume, and repeats an iteration.
constexpr double kExitOverhead = 6;
// So many cycles of a scalar loop's chain overlap with the code around it.
constexpr double kOverlappedLatency = 16;
constexpr unsigned kMaxBreakEven = 64;
// So many iterations of a scalar loop gain nothing from being unrolled.
constexpr uint64_t kRolledTrips = 12;
// Where the trip count comes from the data, a predictor misses the end of the loop the more often,
// the more branches there are. This is the cost of each of the first few.
constexpr double kRaggedBranch = 1.5;

struct TripCount {
  uint64_t trips;
  double weight;
};

// Where nothing is known, loops are taken to be short a good part of the time. The counts leave
// differing remainders, so that no width is favoured.
constexpr TripCount kUnknownTrips[] = {{7, 0.05},  {13, 0.08},  {22, 0.1},   {31, 0.08}, {45, 0.07},
                                       {90, 0.07}, {299, 0.15}, {1501, 0.2}, {8214, 0.2}};

// Most rows of a sparse matrix, and most strings in a list, are shorter still.
constexpr TripCount kRaggedTrips[] = {{2, 0.1},  {3, 0.1},  {5, 0.15}, {6, 0.15}, {9, 0.1},
                                      {14, 0.1}, {23, 0.1}, {75, 0.1}, {301, 0.1}};

// The geometric mean of the cycles per iteration.
double Expect(const LoopAttributes& loop, llvm::function_ref<double(uint64_t)> cycles) {
  if (loop.expected_trips)
    return cycles(loop.expected_trips) / static_cast<double>(loop.expected_trips);
  double sum = 0;
  for (auto [trips, weight] : loop.ragged ? kRaggedTrips : kUnknownTrips) {
    if (loop.max_trips) trips = std::min(trips, loop.max_trips);
    sum += weight * std::log(cycles(trips) / static_cast<double>(trips));
  }
  return std::exp(sum);
}

struct StageCost {
  uint64_t lanes;
  bool folded;
  bool steps_back;  // It runs one vector, if any iteration is left.
  bool peels;       // It runs only before long loops.
  double check;     // Paid even if the stage is skipped.
  double around;    // The preheader and the exit block.
  double iteration;
};

// A stage that starts from another index than the one that it takes in.
bool StepsBack(const VPRegionBlock& loop) {
  return loop.iterate() && DefinedBy(loop.iterate()->start(), Opcode::kSub);
}

// The lanes that a backward loop masks off lie before its array, and a large array starts a page.
// Fixed vectors take hundreds of cycles to ignore a page that is not mapped.
double AssistCycles(const VPRegionBlock& loop) {
  constexpr double kExpectedCycles = 100;
  auto walks_back = [](const VPRecipe* recipe) {
    const auto* memory = dyn_cast<VPMemoryRecipe>(recipe);
    if (!memory || !memory->mask() || !memory->data()->type().IsVector()) return false;
    const VPValue* address = memory->address();
    while (const VPRecipe* gep = DefinedBy(address, Opcode::kGep)) address = gep->operand(0);
    const auto* walk = DefinedBy<VPInductionRecipe>(address);
    return walk && AsInteger(walk->step()) && AsInteger(walk->step())->isNegative();
  };
  const bool may_assist =
      loop.loop().folded && loop.loop().vf.isFixed() && llvm::any_of(RecipesIn(loop), walks_back);
  return may_assist ? kExpectedCycles : 0;
}

// The cycles that a plan takes for a trip count.
class Timeline {
 public:
  Timeline(const LoopAttributes& loop, const PlanCost& scalar)
      : branch_(loop.ragged ? kRaggedBranch : 0), scalar_(scalar) {}

  double Scalar(uint64_t trips) const {
    const auto count = static_cast<double>(trips);
    const double busy =
        std::max(count * scalar_.throughput, count * scalar_.latency - kOverlappedLatency);
    return trips ? kLoopOverhead + Rolled(trips) * (scalar_.unrolling_gain + branch_) + busy +
                       count * scalar_.penalties
                 : 0;
  }

  double Vector(uint64_t trips, llvm::ArrayRef<StageCost> stages) const {
    if (!stages.back().folded && trips < stages.back().lanes) return Scalar(trips);
    double cycles = 0;
    for (const StageCost& stage : stages) {
      cycles += stage.check + (&stage == stages.begin() ? 0 : branch_);
      const bool rounds_up = stage.folded || stage.steps_back;
      const uint64_t count = rounds_up ? llvm::divideCeil(trips, stage.lanes) : trips / stage.lanes;
      if (stage.peels && count >= kVectorsToPeel) cycles += stage.around + stage.iteration;
      if (count == 0 || stage.peels) continue;
      cycles +=
          stage.around + static_cast<double>(count) * stage.iteration + Rolled(count) * branch_;
      trips -= std::min(trips, count * stage.lanes);
    }
    return cycles + Scalar(trips);
  }

 private:
  static double Rolled(uint64_t trips) {
    return static_cast<double>(std::min(trips, kRolledTrips));
  }

  const double branch_;
  const PlanCost& scalar_;
};

}  // namespace

const VPRegionBlock& MainLoop(const VPlan& plan) {
  const auto loops = plan.VectorLoops();
  // A peeled stage has a limit of its own.
  auto limit = [](const VPRegionBlock* loop) {
    return loop->iterate() ? loop->iterate()->limit() : nullptr;
  };
  return *loops[loops.size() > 1 && limit(loops[0]) != limit(loops[1])];
}

PlanCost PriceScalarPlan(const VPlan& plan, const Target& target) {
  const auto loops = plan.Loops(LoopKind::kSource);
  if (loops.empty()) return {};
  PlanCost cost = PriceIteration(*loops.front(), target);
  const Timeline timeline(loops.front()->loop(), cost);
  cost.total =
      Expect(loops.front()->loop(), [&](uint64_t trips) { return timeline.Scalar(trips); });
  return cost;
}

PlanCost PriceVectorPlan(const VPlan& plan, const Target& target, const PlanCost& scalar) {
  const auto loops = plan.VectorLoops();
  if (loops.empty()) return scalar;
  const VPRegionBlock& main = MainLoop(plan);
  PlanCost cost;
  std::vector<StageCost> stages;
  double pending = 0;  // The blocks since the last loop.
  // The work of the entry block is in the source already.
  for (const VPBlock* block : llvm::drop_begin(plan.root().blocks())) {
    if (llvm::is_contained(loops, block)) {
      const auto& loop = *cast<VPRegionBlock>(block);
      const PlanCost iteration = PriceIteration(loop, target);
      if (&loop == &main) cost = iteration;
      if (llvm::any_of(RecipesIn(loop),
                       [](VPRecipe* recipe) { return recipe->Is(Opcode::kExitIf); }))
        pending += kExitOverhead;
      const double preheader = PriceBlock(*loop.preheader(), target);
      const double exit = PriceBlock(*loop.exit_block(), target);
      stages.push_back(
          {.lanes = static_cast<uint64_t>(target.ExpectedLanes(loop.loop().lanes())),
           .folded = loop.loop().folded,
           .steps_back = StepsBack(loop),
           .peels = stages.empty() && &loop != &main,
           .check = pending - preheader,
           .around = preheader + exit + AssistCycles(loop) + (StepsBack(loop) ? 0 : kLoopOverhead),
           .iteration = iteration.iteration()});
      pending = -exit;
    } else if (const auto* basic = dyn_cast<VPBasicBlock>(block);
               basic && stages.size() < loops.size()) {
      pending += PriceBlock(*basic, target);
    }
  }

  const double entry = 2 / target.machine().issue_width;
  const Timeline timeline(main.loop(), scalar);
  const uint64_t known = main.loop().expected_trips;
  for (unsigned trips = 1; trips < kMaxBreakEven && !known; ++trips) {
    if (timeline.Vector(trips, stages) > timeline.Scalar(trips)) cost.min_trips = trips + 1;
  }
  cost.total = Expect(main.loop(), [&](uint64_t trips) {
    return entry +
           (trips < cost.min_trips ? timeline.Scalar(trips) : timeline.Vector(trips, stages));
  });
  const double lanes = target.ExpectedLanes(main.loop().lanes());
  cost.throughput /= lanes;
  cost.latency /= lanes;
  cost.penalties /= lanes;
  for (auto& [id, cycles] : cost.recipes) cycles /= lanes;
  return cost;
}

}  // namespace vplan
