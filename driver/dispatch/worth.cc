#include "driver/dispatch/worth.h"

#include <cmath>

#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "vplan/target/tuning.h"

namespace vplan {
namespace {

constexpr char kNewShape[] = "new shape";

// These were fitted to the speed and the size of the programs of //bench and the kernels of
// //tools/bench, built for x86-64.

// The model is not exact, so each loop must promise a twentieth more than it costs.
constexpr double kLeastBenefit = 0.05;
// So many instructions cost as much as a unit of benefit gains, in a function with one loop.
constexpr double kInstructionsPerUnit = 4000;
// Each other loop of the function adds this much to that price, up to a limit: few can be hot.
constexpr double kRivalPrice = 2.5;
constexpr unsigned kMostCompeting = 16;
// The code for a richer level counts for more, since fewer processors run it.
constexpr double kRareLevelPrice = 2;
// A nest that does enough work to get a register tile is as likely to be hot as so many loops.
constexpr double kTileWeight = 3;
// A loop is handed to a version if it runs so many times the operations of the call.
constexpr uint64_t kWorkPerCall = 8;
// The iterations of a loop that has passed that test; and of a nested one that has no trip count,
// which is mostly a short search.
constexpr double kTestedTrips = 256;
constexpr double kSearchTrips = 16;
// A trip count with more operations is not computed just for the test.
constexpr unsigned kMaxCountSize = 12;

unsigned CountInnermost(llvm::ArrayRef<const llvm::Loop*> loops) {
  return llvm::count_if(loops, std::mem_fn(&llvm::Loop::isInnermost));
}

bool IsKnownToBeHot(const llvm::Function& function) {
  return function.hasProfileData() || function.hasFnAttribute(llvm::Attribute::Hot);
}

bool HasRunTimeCount(const llvm::Loop& loop, const llvm::LoopInfo& loops,
                     llvm::ScalarEvolution& evolution) {
  const llvm::SCEV* count = evolution.getSymbolicMaxBackedgeTakenCount(&loop);
  // Such a value would have to come out of that loop's versions too.
  auto comes_from_other_loop = [&](const llvm::SCEV* part) {
    const llvm::Loop* home = nullptr;
    if (const auto* counter = dyn_cast<llvm::SCEVAddRecExpr>(part)) home = counter->getLoop();
    const auto* unknown = dyn_cast<llvm::SCEVUnknown>(part);
    if (const auto* value = unknown ? dyn_cast<llvm::Instruction>(unknown->getValue()) : nullptr)
      home = loops.getLoopFor(value->getParent());
    return home && !home->contains(&loop);
  };
  return !isa<llvm::SCEVCouldNotCompute, llvm::SCEVConstant>(count) &&
         count->getExpressionSize() <= kMaxCountSize &&
         !llvm::SCEVExprContains(count, comes_from_other_loop);
}

}  // namespace

LoopReport NewShapeOf(const llvm::Loop& nest) {
  return {.position = {.depth = nest.getLoopDepth(), .outer = true}, .idioms = {kNewShape}};
}

// Its speed follows the width of its vectors.
LoopReport TileOf(unsigned vector_bits) {
  return {.verdict = LoopReport::Verdict::kVectorized,
          .gain = std::pow(vector_bits / 32.0, kTileWeight)};
}

TrialOutcome TrialOutcome::Of(const llvm::Function& trial, llvm::ArrayRef<LoopReport> reports) {
  TrialOutcome outcome = {.size = trial.getInstructionCount()};
  const LoopReport* cover = nullptr;  // The vectorized loop that is, or is around, the present one.
  for (const LoopReport& report : reports) {
    if (cover && report.position.depth <= cover->position.depth) cover = nullptr;
    outcome.spans_nest |=
        report.position.depth == 1 && llvm::is_contained(report.idioms, kNewShape);
    if (report.vectorized()) {
      cover = &report;
      outcome.best_gain = std::max(outcome.best_gain, report.gain);
      outcome.spans_nest |=
          report.position.depth == 1 && (report.position.outer || !report.level_reason.empty());
    }
    if (report.position.outer) continue;
    outcome.left_scalar |= !cover;
    outcome.vectorized += cover != nullptr;
    if (cover && cover->gain > 0) outcome.benefit += std::log(cover->gain);
    if (cover == &report) cover = nullptr;
  }
  return outcome;
}

VersionWorth::VersionWorth(const llvm::Function& function, const llvm::Loop* nest,
                           const llvm::LoopInfo& loops, llvm::ScalarEvolution& evolution,
                           unsigned call)
    : call_(call) {
  const unsigned competing =
      IsKnownToBeHot(function) ? 1 : CountInnermost(loops.getLoopsInPreorder());
  instruction_price_ =
      (1 + kRivalPrice * (std::clamp(competing, 1U, kMostCompeting) - 1)) / kInstructionsPerUnit;

  const bool is_tested = nest && nest->isInnermost() && HasRunTimeCount(*nest, loops, evolution);
  auto trips_of = [&](const llvm::Loop* loop) -> double {
    double trips = is_tested ? kTestedTrips : tuning::kAssumedTrips;
    if (!is_tested && !loop->isOutermost() && !evolution.hasLoopInvariantBackedgeTakenCount(loop))
      trips = kSearchTrips;
    if (const unsigned known = evolution.getSmallConstantTripCount(loop)) return known;
    const unsigned most = evolution.getSmallConstantMaxTripCount(loop);
    return most != 0 ? std::min<double>(most, trips) : trips;
  };
  auto add = [&](const llvm::BasicBlock& block) {
    auto work = static_cast<double>(block.size());
    for (const llvm::Loop* loop = loops.getLoopFor(&block); loop && (!nest || nest->contains(loop));
         loop = loop->getParentLoop())
      work *= trips_of(loop);
    work_ += work;
  };
  if (nest) {
    llvm::for_each(llvm::make_pointee_range(nest->blocks()), add);
  } else {
    llvm::for_each(function, add);
  }
  if (is_tested) fewest_trips_ = std::ceil(kWorkPerCall * call_ * trips_of(nest) / work_);
}

double VersionWorth::Of(const TrialOutcome& version, const TrialOutcome& poorer,
                        bool serves_most) const {
  return version.benefit - poorer.benefit - version.vectorized * kLeastBenefit -
         version.size * instruction_price_ * (serves_most ? 1 : kRareLevelPrice);
}

double VersionWorth::CallPrice(const TrialOutcome& version) const {
  return std::log1p(call_ * version.best_gain / work_);
}

unsigned RivalsOutside(const llvm::Loop& nest, const llvm::LoopInfo& loops) {
  if (IsKnownToBeHot(*nest.getHeader()->getParent())) return 0;
  const unsigned all = std::min(CountInnermost(loops.getLoopsInPreorder()), tuning::kMaxRivals + 1);
  return all - std::min(all, CountInnermost(nest.getLoopsInPreorder()));
}

}  // namespace vplan
