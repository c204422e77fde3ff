#include "vplan/cost/cost.h"

#include <cmath>

#include "vplan/cost/loop_cost.h"
#include "vplan/cost/trips.h"
#include "vplan/ir/skeleton.h"
#include "vplan/target/tuning.h"

namespace vplan {
namespace {

// The geometric mean of the cycles per iteration.
double Expect(const LoopAttributes& loop, llvm::function_ref<double(uint64_t)> cycles) {
  double sum = 0;
  for (const auto& [trips, weight] : TripsOf(loop))
    sum += weight * std::log(cycles(trips) / static_cast<double>(trips));
  return std::exp(sum);
}

struct SectionCost {
  uint64_t lanes;
  bool folded;
  bool steps_back;  // It runs one vector, if any iteration is left.
  bool peels;       // It runs only before long loops.
  bool is_row;      // It runs only a loop of exactly its lanes.
  double check;     // Paid even if the section is skipped.
  double around;    // The preheader and the exit block.
  double iteration;
};

// The lanes that a backward loop masks off lie before its array, perhaps in a page that is not
// mapped.
double AssistCycles(const VPRegionBlock& loop, const Machine& machine) {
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
  return may_assist ? machine.masked_page_fault : 0;
}

// A load that meets several recent stores, or a masked one, waits for the cache. That happens where
// rows update an array: ragged ones tend to be windows that overlap, and the lanes that a row masks
// off tend to be stored by the code around it.
double OverlapCycles(const VPRegionBlock& loop) {
  double cycles = 0;
  for (const VPRecipe* recipe : RecipesIn(loop)) {
    const auto* store = dyn_cast<VPMemoryRecipe>(recipe);
    if (!loop.loop().nested || !recipe->Is(Opcode::kStore) || recipe->form() != Form::kVector ||
        llvm::none_of(store->address()->users(), std::mem_fn(&VPRecipe::MayRead)))
      continue;
    if (store->mask() && loop.loop().vf.isFixed()) return tuning::kFailedForwarding;
    if (loop.loop().ragged) cycles = tuning::kFailedForwarding / 2;
  }
  return cycles;
}

// Guards that guess at one thing tend to fail together.
double ChanceToPass(const VPlan& plan) {
  if (const Hints& hints = plan.info().hints; hints.measured_guards && !GuardsOf(plan).empty())
    return 1 - std::min(hints.guard_failures, 1000U) / 1000.0;
  int64_t least = 1000;
  for (const VPRecipe* guard : GuardsOf(plan))
    least = std::min(least, guard->Find(Attr::kLikelihood).value_or(1000));
  return static_cast<double>(least) / 1000;
}

// What an iteration loses where its chain and its other work hold each other up. A chain that only
// counts runs ahead.
double Friction(const PlanCost& cost) {
  constexpr double kCounting = 2;
  if (cost.latency <= kCounting) return 0;
  const double norm = tuning::kOverlapNorm;
  return std::pow(std::pow(cost.latency, norm) + std::pow(cost.throughput, norm), 1 / norm) -
         std::max(cost.latency, cost.throughput);
}

// The cycles that a plan takes for a trip count.
class Timeline {
 public:
  Timeline(const LoopAttributes& loop, const PlanCost& scalar)
      : branch_(loop.ragged ? tuning::kRaggedBranch : 0),
        stalls_(scalar.penalties + Friction(scalar)),
        scalar_(scalar) {}

  double Scalar(uint64_t trips) const {
    const auto count = static_cast<double>(trips);
    const double busy =
        std::max(count * scalar_.throughput, count * scalar_.latency - tuning::kOverlappedLatency);
    return trips ? tuning::kLoopOverhead + Rolled(trips) * (scalar_.unrolling_gain + branch_) +
                       busy + count * stalls_
                 : 0;
  }

  double Vector(uint64_t trips, llvm::ArrayRef<SectionCost> sections) const {
    double cycles = 0;
    for (; sections.front().is_row; sections.consume_front()) {
      const SectionCost& row = sections.front();
      cycles += cycles == 0 ? row.check : tuning::kRowTest;
      if (trips == row.lanes) return cycles + row.around + row.iteration;
    }
    if (!sections.back().folded && trips < sections.back().lanes) return Scalar(trips);
    for (const SectionCost& section : sections) {
      cycles += section.check + (&section == sections.begin() ? 0 : branch_);
      const bool rounds_up = section.folded || section.steps_back;
      const uint64_t count =
          rounds_up ? llvm::divideCeil(trips, section.lanes) : trips / section.lanes;
      if (section.peels && count >= tuning::kVectorsToPeel)
        cycles += section.around + section.iteration;
      if (count == 0 || section.peels) continue;
      cycles +=
          section.around + static_cast<double>(count) * section.iteration + Rolled(count) * branch_;
      trips -= std::min(trips, count * section.lanes);
    }
    return cycles + Scalar(trips);
  }

 private:
  static double Rolled(uint64_t trips) {
    return static_cast<double>(std::min(trips, tuning::kRolledTrips));
  }

  const double branch_;
  const double stalls_;
  const PlanCost& scalar_;
};

}  // namespace

const VPRegionBlock& MainLoop(const VPlan& plan) {
  const auto loops = plan.VectorLoops();
  auto precedes = [](const VPRegionBlock* loop) {
    return llvm::is_contained({Duty::kPeel, Duty::kRow, Duty::kChannels}, loop->loop().duty);
  };
  return **std::find_if_not(loops.begin(), loops.end() - 1, precedes);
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
  std::vector<SectionCost> sections;
  // Each runs in place of all others, or not at all. With the latency of its iteration.
  std::vector<std::pair<SectionCost, double>> channels;
  double size = 0;
  bool passed_main = false;
  double pending = 0;  // The blocks since the last loop.
  // The work of the entry block is in the source already.
  for (const VPBlock* block : llvm::drop_begin(plan.root().blocks())) {
    if (llvm::is_contained(loops, block)) {
      const auto& loop = *cast<VPRegionBlock>(block);
      const PlanCost iteration = PriceIteration(loop, target);
      if (&loop == &main) cost = iteration;
      size += iteration.size;
      if (llvm::any_of(RecipesIn(loop),
                       [](VPRecipe* recipe) { return recipe->Is(Opcode::kExitIf); }))
        pending += tuning::kExitOverhead;
      const bool steps_back = loop.loop().duty == Duty::kLast;
      const bool is_row = loop.loop().duty == Duty::kRow && &loop != &main && !passed_main;
      passed_main |= &loop == &main;
      const double preheader = PriceBlock(*loop.preheader(), target);
      const double exit = PriceBlock(*loop.exit_block(), target);
      sections.push_back(
          {.lanes = static_cast<uint64_t>(target.ExpectedLanes(loop.loop().lanes())),
           .folded = loop.loop().folded,
           .steps_back = steps_back,
           .peels = loop.loop().duty == Duty::kPeel,
           .is_row = is_row,
           .check = pending - preheader,
           .around = preheader * (loop.loop().block_row ? tuning::kRowPreheader : 1) + exit +
                     AssistCycles(loop, target.machine()) + OverlapCycles(loop) +
                     (steps_back || is_row ? 0 : tuning::kLoopOverhead),
           .iteration = iteration.iteration() + Friction(iteration)});
      if (&loop == &main) cost.overhead = sections.back().check + sections.back().around;
      pending = -exit;
      if (loop.loop().duty == Duty::kChannels && &loop != &main && !passed_main) {
        channels.emplace_back(sections.back(), iteration.latency);
        sections.pop_back();
        pending += tuning::kRowTest;
      }
    } else if (const auto* basic = dyn_cast<VPBasicBlock>(block);
               basic && sections.size() + channels.size() < loops.size()) {
      const double cycles = PriceBlock(*basic, target);
      pending += cycles;
      size += cycles * target.machine().issue_width;
    }
  }

  const double entry = 2 / target.machine().issue_width;
  const Timeline timeline(main.loop(), scalar);
  const uint64_t known = main.loop().expected_trips;
  auto has_row = [&](uint64_t trips) {
    return llvm::any_of(sections, [&](const SectionCost& section) {
      return section.is_row && section.lanes == trips;
    });
  };
  for (unsigned trips = 1; trips < tuning::kMaxBreakEven && !known; ++trips) {
    if (!has_row(trips) && timeline.Vector(trips, sections) > timeline.Scalar(trips))
      cost.min_trips = trips + 1;
  }
  const uint64_t scalar_start = main.loop().scalar_start;
  const double passing = Expect(main.loop(), [&](uint64_t trips) {
    const uint64_t rest = trips - std::min(trips, scalar_start);
    const double burst = timeline.Scalar(trips - rest) +
                         static_cast<double>(trips - rest) / target.machine().issue_width;
    if (rest == 0) return burst;
    return burst + entry +
           (rest < cost.min_trips && !has_row(rest) ? timeline.Scalar(rest)
                                                    : timeline.Vector(rest, sections));
  });
  cost.total = passing;
  if (const double chance = ChanceToPass(plan); chance < 1) {
    const double failing = Expect(main.loop(), [&](uint64_t trips) {
      return entry + (trips < cost.min_trips ? 0 : sections.front().check) + timeline.Scalar(trips);
    });
    cost.total = std::pow(passing, chance) * std::pow(failing, 1 - chance);
  }
  // Each takes over some of the runs that would go to the scalar loop.
  for (const auto& [section, latency] : channels) {
    const double cycles = Expect(main.loop(), [&](uint64_t trips) {
      return entry +
             (trips < cost.min_trips ? timeline.Scalar(trips) : timeline.Vector(trips, section));
    });
    // There, the same chain also passes through memory.
    const double chain = latency + tuning::kLoadLatency + tuning::kForwarding;
    const double replaced = std::max(scalar.total, chain / static_cast<double>(section.lanes));
    cost.total *= std::pow(cycles / replaced, tuning::kChannelChance);
  }
  cost.body_size = cost.size;
  cost.size = size;
  cost.bulk = BulkWith(0, plan, cost);
  const double lanes = target.ExpectedLanes(main.loop().lanes());
  cost.throughput /= lanes;
  cost.latency /= lanes;
  cost.penalties /= lanes;
  for (auto& [id, cycles] : cost.recipes) cycles /= lanes;
  return cost;
}

double BulkWith(double copies, const VPlan& plan, const PlanCost& cost) {
  return 1 + (cost.size + copies * cost.body_size) * (1 + plan.info().hints.rivals) /
                 tuning::kOperationsPerDoubling;
}

double LeastScoreWithTail(uint64_t lanes, bool complete, const VPlan& plan, const PlanCost& cost,
                          const Target& target, const PlanCost& scalar) {
  const LoopAttributes& loop = MainLoop(plan).loop();
  const double main_lanes = target.ExpectedLanes(loop.lanes());
  const Timeline timeline(loop, scalar);
  // At best the tail needs no test, and does as much in a cycle as the main loop.
  const double passing = Expect(loop, [&](uint64_t trips) {
    const uint64_t rest = complete ? 0 : trips % lanes;
    const double start = static_cast<double>(trips) < main_lanes ? 1 : cost.overhead;
    return std::min(
        timeline.Scalar(trips),
        start + static_cast<double>(trips - rest) * cost.throughput + timeline.Scalar(rest));
  });
  const double chance = ChanceToPass(plan);
  return std::pow(passing, chance) * std::pow(scalar.total, 1 - chance) *
         BulkWith(static_cast<double>(lanes) / main_lanes, plan, cost);
}

}  // namespace vplan
