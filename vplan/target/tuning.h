// The constants of the cost model, and the thresholds by which the planner and the passes choose.
// None bears on what is legal. What differs between processors is in cpu_families.h.
//
// Source: all were fitted by timing the kernels of testdata/kernels with //tools/bench, on the
// processors that docs/performance.md names. After a change, run that and update the verdicts.

#ifndef VPLAN_TARGET_TUNING_H_
#define VPLAN_TARGET_TUNING_H_

#include <cstddef>
#include <cstdint>
#include <utility>

namespace vplan::tuning {

// One iteration. Times are in cycles.

inline constexpr double kLoadLatency = 5;
// What a taken branch costs the front end, beyond its operations.
inline constexpr double kBackEdge = 0.4;
// The parts of a processor never overlap perfectly: this share of the others adds to the busiest.
inline constexpr double kContention = 0.12;
// Nor do a chain and the rest of the work, if they take about as long. An iteration takes the norm
// of the two with this exponent.
inline constexpr double kOverlapNorm = 4;
// Loads and stores limit a loop if they take this share of its busiest part's time.
inline constexpr double kMemoryBoundShare = 0.7;
// LLVM unrolls a scalar loop of fewer recipes, which saves it so many operations per iteration.
inline constexpr size_t kSmallLoop = 30;
inline constexpr double kCountingOperations = 2.5;
// What a load waits for a recent store, beyond its own latency: if it can take the value from the
// store, and if it must wait for the cache.
inline constexpr double kForwarding = 1;
inline constexpr double kFailedForwarding = 16;
// For each store that goes to another array than the one before it.
inline constexpr double kStreamChange = 0.6;
// A masked store holds up masked loads so many times longer than others.
inline constexpr double kMaskedLoadWaits = 1.35;
// For each register of invariants that must be loaded again.
inline constexpr double kReloadedInvariant = 0.1;
// The share of a branch's rarer ways that the predictor misses, and how many times more it misses
// of a branch that is repeated for each lane.
inline constexpr double kMissedShare = 0.12;
inline constexpr double kLaneBranchMisses = 1.5;

// Child loops.

// The iterations of one about which nothing is known.
inline constexpr double kChildTrips = 20;
// Lanes leave a divergent loop at different times, so it runs so many times longer.
inline constexpr double kDivergence = 1.4;
// The cycles of its latency that overlap with the next time that it runs.
inline constexpr double kChildOverlap = 40;

// A whole plan. Times are in cycles.

// To start a loop and to leave it.
inline constexpr double kLoopOverhead = 2;
// After an early exit the scalar loop waits to learn where to resume, and repeats an iteration.
inline constexpr double kExitOverhead = 6;
// So much of a scalar loop's chain overlaps with the code around it.
inline constexpr double kOverlappedLatency = 16;
// The search for the trip count from which a plan wins ends here.
inline constexpr unsigned kMaxBreakEven = 64;
// So many iterations of a scalar loop gain nothing from being unrolled.
inline constexpr uint64_t kRolledTrips = 12;
// Where the trip count comes from the data, a predictor misses the end of the loop the more often,
// the more branches there are. This is the cost of each of the first few.
inline constexpr double kRaggedBranch = 1.5;

struct TripCount {
  uint64_t trips;
  double weight;
};
// The mean trip counts of the 151 loops that run in 14 real programs, as the option `count` gave
// them. A third are at most 5. The counts leave differing remainders, so that no width is favoured.
inline constexpr TripCount kUnknownTrips[] = {{3, 0.2},     {7, 0.05},   {13, 0.07}, {22, 0.07},
                                              {31, 0.06},   {45, 0.04},  {90, 0.05}, {299, 0.14},
                                              {1501, 0.14}, {8214, 0.18}};
// A loop inside another runs over the channels of a pixel, or over a row of a block or a picture.
inline constexpr TripCount kNestedTrips[] = {{3, 0.2},     {8, 0.07},   {12, 0.06}, {16, 0.07},
                                             {27, 0.08},   {45, 0.06},  {90, 0.08}, {299, 0.18},
                                             {1501, 0.15}, {4099, 0.05}};
// The rows of a block are mostly as long as a codec has them. The rest are those of a picture.
inline constexpr TripCount kBlockRowTrips[] = {{3, 0.05},   {4, 0.1},    {8, 0.18},  {12, 0.05},
                                               {16, 0.18},  {32, 0.08},  {45, 0.05}, {64, 0.06},
                                               {299, 0.13}, {1501, 0.12}};
// The lengths of row that may get code of their own, the likeliest first.
inline constexpr unsigned kRowLengths[] = {8, 16, 4};
// Where a store feeds a load some iterations later: the distances that may get code of their own,
// and the chance of each.
inline constexpr unsigned kChannelCounts[] = {4, 3};
inline constexpr double kChannelChance = 0.3;
// The share of a preheader's work that each row repeats. LLVM moves the rest out of the nest.
inline constexpr double kRowPreheader = 0.25;
// What a row pays to pass by the code for another length.
inline constexpr double kRowTest = 0.5;
// A search that tends to end soon, in multiples of its mean length; and the share that is long
// after all.
inline constexpr std::pair<double, double> kSearchLengths[] = {{0.3, 0.3}, {0.8, 0.3}, {2, 0.25}};
inline constexpr TripCount kLongSearch = {301, 0.15};
// The iterations between two side exits.
inline constexpr uint64_t kTripsPerRun = 500;
// Most rows of a sparse matrix, and most strings in a list, are shorter still.
inline constexpr TripCount kRaggedTrips[] = {{2, 0.1},  {3, 0.1},  {5, 0.15}, {6, 0.15}, {9, 0.1},
                                             {14, 0.1}, {23, 0.1}, {75, 0.1}, {301, 0.1}};

// Guesses. Chances are in thousandths.

// A copy of a run whose length is in the data, so many bytes or more at a time, ends after so many.
inline constexpr uint64_t kWordBytes = 8;
inline constexpr uint64_t kWordsPerRun = 1;

// A filter whose radius is an argument has so many taps in each direction of the picture.
inline constexpr uint64_t kWindowTaps = 7;

// That a search ends at the next element: if it goes on only over a class of so few characters, and
// if the loop around it starts it again and it looks for no delimiter.
inline constexpr uint64_t kSmallClass = 32;
inline constexpr uint64_t kLeavesClass = 300;
inline constexpr uint64_t kLeavesFilter = 200;
// The elements that the scalar loop tests in such a search before the plan takes over.
inline constexpr uint64_t kScalarStart = 16;
// That a run-time stride, or the step of a counter, has its likely value.
inline constexpr int64_t kGuessedStride = 650;
inline constexpr int64_t kGuessedStep = 500;
// That two walks through one array are more than a vector apart.
inline constexpr int64_t kFarWithinArray = 600;

// Code size.

// So many operations make a plan count as twice as slow, if it is its function's only loop. Each
// other loop, up to a limit, adds as much again: few of the loops of a long function are hot.
inline constexpr double kOperationsPerDoubling = 3500;
inline constexpr unsigned kMaxRivals = 9;
// More lanes or parts gain only in long runs, which fewer loops have still. For those choices the
// bulk is raised to the power of 1 + rivals^2 times this; for the lanes, to no more than the limit.
inline constexpr double kRivalsOfLongRuns = 1.0 / 3;
inline constexpr double kMaxBulkPowerForLanes = 4;
// A scalar loop of so many instructions spends much of its time counting, and gains by unrolling.
inline constexpr size_t kTinyLoop = 12;

// The planner. Gains and improvements are ratios of speed.

// The model is not exact, so a plan must promise this much to replace the scalar loop.
inline constexpr double kMinGain = 1.1;
// It does not see that an indirect update waits for an earlier one to the same place.
inline constexpr double kMinIndirectGain = 1.2;
// More code must promise this much to replace less.
inline constexpr double kMinImprovement = 1.02;
// Parts also fill the gaps in each other's chains, which the model does not see.
inline constexpr double kMinUnrollingImprovement = 1.015;
// The parts of a scan wait for each other, which eats a small gain.
inline constexpr double kMinScanImprovement = 1.04;
// A loop reaches its throughput only if that exceeds its latency so many times.
inline constexpr double kLatencySlack = 1.7;
// The most cycles that two iterations save by sharing their counting and their branch.
inline constexpr double kMaxSharedCycles = 1.5;
inline constexpr unsigned kMaxUf = 8;
// A loop that stalls for this share of its time is tried with fewer lanes.
inline constexpr double kCrowded = 0.08;
// A body of more recipes gains little from code for each length of row.
inline constexpr size_t kMaxRowRecipes = 40;
// With more rivals, a nest is too cold to be given a second test of its guards, before it starts.
inline constexpr unsigned kMaxRivalsForNestGuards = 5;
// For a loop that has only its counting to spread over the parts, or whose lanes wait for the last.
inline constexpr unsigned kMaxPlainUf = 4;
// The recipes of a loop times its UF, beyond which unrolling gains nothing.
inline constexpr size_t kMaxUnrolledRecipes = 400;
// Each few lanes of an expansion by table hold scalar registers, and more lanes would spill them.
inline constexpr unsigned kMaxExpandedLanes = 32;
// Inner loops that gain this much, and do not pay for combining their lanes each time they end, are
// seldom beaten. The loop around them is not planned.
inline constexpr double kGoodGain = 2;
// The iterations by which an inner loop of unknown length weighs against the code around it.
inline constexpr double kAssumedTrips = 64;

// Blocks.

// The price of the scalar code is too high by what LLVM's SLP vectorizer makes of it, and by the
// work that its branches skip. This gain allows for that.
inline constexpr double kMinBlockGain = 1.3;
inline constexpr double kMinCyclesSaved = 2;
// A sum of so many terms in an iteration is vectorized by itself, and not with other sums.
inline constexpr size_t kLongSum = 16;
// The operations of its vector code.
inline constexpr double kMaxBlockSize = 1200;

// Loops that resume. All are iterations.

// The scalar loop runs so many before it hands back to the plan.
inline constexpr uint64_t kShortestBurst = 2;
inline constexpr uint64_t kLongestBurst = 2048;
// The plan must run so many to earn back its guards and two mispredicted branches.
inline constexpr uint64_t kWorthwhileRun = 32;
// A nested search of up to so many instructions tests its first element before it counts a burst.
inline constexpr size_t kMaxPeeledSearch = 14;

// Peeling.

// It pays only before this many vectors.
inline constexpr uint64_t kVectorsToPeel = 24;
// Vectors of fewer bytes seldom straddle two cache lines.
inline constexpr int64_t kMinAlignedBytes = 16;
// The model knows what it costs short loops, but not what it gains long ones. This is a ratio.
inline constexpr double kMaxPeelingCost = 1.08;
// A body of more recipes waits less for memory, and another copy of it costs time and space.
inline constexpr size_t kMaxPeeledRecipes = 32;

// Passes.

// Cycles. A branch on which all lanes agree is as predictable as it was in the source.
inline constexpr double kUniformBranchCycles = 3;
// Thousandths. Nothing says how often every lane is off, so work is priced as if that were rare.
inline constexpr int64_t kNearlyAlways = 990;
// Thousandths: the chance that a vector of a search holds the exit, or crosses a page.
inline constexpr int64_t kRarely = 30;
// Iterations. A processor that foresees where a search ends goes on at once, while a vector test
// makes it wait.
inline constexpr int64_t kScalarTests = 3;
// Fewer lanes of truth values come from wide comparisons, and are best counted at that width.
inline constexpr unsigned kLanesToCountInBytes = 16;
// A scan on scalable vectors runs up to this vscale. Each doubling takes another step.
inline constexpr unsigned kMaxScanVScale = 4;
// The bins of a histogram that are kept in registers.
inline constexpr uint64_t kMaxBins = 16;
// The registers of a table that is looked up in them.
inline constexpr unsigned kMaxTablePieces = 4;
// A serial cycle needs so many other operations beside it to be worth pricing. A division or a
// square root counts as several.
inline constexpr unsigned kMinWorkBesideSerialCycle = 3;
inline constexpr unsigned kSlowWork = 4;

}  // namespace vplan::tuning

#endif  // VPLAN_TARGET_TUNING_H_
