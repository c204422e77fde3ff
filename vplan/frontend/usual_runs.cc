#include "vplan/frontend/usual_runs.h"

#include <cmath>

#include "llvm/Analysis/BlockFrequencyInfo.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/IR/ProfDataUtils.h"
#include "llvm/Transforms/Utils/LoopUtils.h"
#include "vplan/frontend/loop_profile.h"
#include "vplan/target/tuning.h"

namespace vplan {
namespace {

// A mean says little of each run. These are multiples of it, with their runs, and keep that mean.
constexpr std::pair<double, uint64_t> kAroundMean[] = {
    {0.3, 20}, {0.7, 15}, {1, 40}, {1.4, 17}, {2.7, 8}};
// A plain `__builtin_expect` marks an exit for errors, and says nothing of the loop's length.
constexpr double kLeastExitChance = 0.002;
constexpr double kLopsided = 0.05;
// A longer search loses more by the scalar loop's mispredicted end than a vector costs it.
constexpr uint64_t kShortSearch = 4;
constexpr uint64_t kLongSearch = 64;
constexpr double kMostRuns = 0.8;

bool IsSearch(const llvm::Loop& loop, const Analyses& analyses) {
  return loop.isInnermost() &&
         isa<llvm::SCEVCouldNotCompute>(analyses.evolution.getBackedgeTakenCount(&loop));
}

std::optional<double> ChanceOfFirst(const llvm::Instruction& choice) {
  uint64_t first = 0;
  uint64_t second = 0;
  if (!isa<llvm::BranchInst, llvm::SelectInst>(choice) ||
      !llvm::extractBranchWeights(choice, first, second) || first + second == 0) {
    return std::nullopt;
  }
  return static_cast<double>(first) / static_cast<double>(first + second);
}

double FrequencyOf(const llvm::BasicBlock* block, const Analyses& analyses) {
  return static_cast<double>(analyses.frequencies->getBlockFreq(block).getFrequency());
}

// 0 if no weights tell.
double MeanTripsByWeights(const llvm::Loop& loop, const Analyses& analyses) {
  llvm::SmallVector<llvm::BasicBlock*> exiting;
  loop.getExitingBlocks(exiting);
  double leaves = 0;
  bool weighed = false;
  for (const llvm::BasicBlock* block : exiting) {
    const llvm::Instruction& exit = *block->getTerminator();
    weighed |= llvm::hasBranchWeightMD(exit);
    if (const std::optional<double> first = ChanceOfFirst(exit))
      leaves += loop.contains(exit.getSuccessor(0)) ? 1 - *first : *first;
  }
  if (weighed && analyses.frequencies && loop.getLoopPreheader()) {
    return FrequencyOf(loop.getHeader(), analyses) /
           std::max(FrequencyOf(loop.getLoopPreheader(), analyses), 1.0);
  }
  if (leaves >= kLeastExitChance) return 1 / leaves;
  return llvm::getLoopEstimatedTripCount(const_cast<llvm::Loop*>(&loop)).value_or(0);
}

std::vector<TripShare> KnownTrips(const llvm::Loop& loop, const Analyses& analyses) {
  if (analyses.evolution.getSmallConstantTripCount(&loop) != 0) return {};
  std::vector<TripShare> shares = ReadLoopProfile(loop).trips;
  const double mean = shares.empty() ? MeanTripsByWeights(loop, analyses) : 0;
  if (mean == 0) return shares;
  for (const auto [multiple, runs] : kAroundMean) {
    const auto trips = static_cast<uint64_t>(std::clamp(multiple * mean + 0.5, 1.0, 1e9));
    if (shares.empty() || shares.back().trips != trips) shares.push_back({trips, 0});
    shares.back().runs += runs;
  }
  return shares;
}

bool EndsSoon(const LoopAttributes& loop) {
  return loop.MeanTrips() <= kShortSearch || loop.ShareOfRuns(1, 2) > kMostRuns;
}

// Where the length of a search varies, a vector that holds most runs whole spares them a
// mispredicted exit. The model does not see that, and would choose a narrow one for the counts.
std::vector<TripShare> UsualTrips(const llvm::Loop& loop, const Analyses& analyses) {
  LoopAttributes known = {.usual_trips = KnownTrips(loop, analyses)};
  const bool varies = llvm::none_of(known.usual_trips, [&](TripShare share) {
    return known.ShareOfRuns(share.trips, share.trips) > kMostRuns;
  });
  if (varies && !EndsSoon(known) && known.MeanTrips() < kLongSearch && IsSearch(loop, analyses))
    return {};
  return std::move(known.usual_trips);
}

uint64_t UsualStretch(const llvm::Loop& loop, const MainPath& path, const Analyses& analyses) {
  if (const uint64_t measured = ReadLoopProfile(loop).stretch) return measured;
  if (!analyses.frequencies || path.aside.empty()) return 0;
  double exits = 1;
  for (const llvm::BasicBlock* block : path.TargetsAside(loop))
    exits += FrequencyOf(block, analyses);
  return static_cast<uint64_t>(
      std::clamp(FrequencyOf(loop.getHeader(), analyses) / exits, 1.0, 1e9));
}

}  // namespace

void AddUsualRuns(const llvm::Loop& loop, const MainPath& path, const Analyses& analyses,
                  LoopAttributes& attributes) {
  if (attributes.resumes) attributes.usual_stretch = UsualStretch(loop, path, analyses);
  attributes.usual_trips = UsualTrips(loop, analyses);
  if (attributes.usual_trips.empty()) return;
  attributes.expected_trips = attributes.exit_chance = 0;
  double rows = 0;
  for (const unsigned length : tuning::kRowLengths) rows += attributes.ShareOfRuns(length, length);
  attributes.block_row = rows > (attributes.block_row ? 0 : 0.5) && loop.isInnermost();
}

std::optional<uint64_t> UsualScalarStart(const llvm::Loop& loop, const Analyses& analyses) {
  const LoopAttributes usual = {.usual_trips = UsualTrips(loop, analyses)};
  if (usual.usual_trips.empty()) return std::nullopt;
  return EndsSoon(usual) && IsSearch(loop, analyses) ? tuning::kScalarStart : 0;
}

void MarkLopsided(const llvm::Instruction& choice, VPValue* condition) {
  const std::optional<double> chance = ChanceOfFirst(choice);
  VPRecipe* test = condition->def();
  if (chance && std::min(*chance, 1 - *chance) <= kLopsided && test &&
      (test->Is(Opcode::kICmp) || test->Is(Opcode::kFCmp))) {
    test->Set(Attr::kLikelihood, std::lround(1000 * *chance));
  }
}

}  // namespace vplan
