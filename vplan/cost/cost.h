#ifndef VPLAN_COST_COST_H_
#define VPLAN_COST_COST_H_

#include <map>

#include "vplan/ir/plan.h"
#include "vplan/target/target.h"

namespace vplan {

// Peeling pays only before this many vectors.
inline constexpr uint64_t kVectorsToPeel = tuning::kVectorsToPeel;

// The price of a plan in cycles. The three parts of an iteration are those of the plan's main
// loop, divided by its lanes: they are per iteration of the source loop.
struct PlanCost {
  double throughput = 0;      // If no operation had to wait for another.
  double latency = 0;         // Of the longest chain from one iteration to the next.
  double penalties = 0;       // Spills, mispredicted branches and failed store forwarding.
  double unrolling_gain = 0;  // What LLVM takes off an iteration by unrolling a small scalar loop.
  bool memory_bound = false;  // Loads and stores limit the throughput.

  // Guards, loops and tails together, per source iteration, over the trip counts to be expected.
  double total = 0;
  // The fewest iterations from which on the plan beats the scalar loop, which runs the shorter
  // ones.
  unsigned min_trips = 0;
  // The throughput of each recipe of the main loop, by id, per source iteration.
  std::map<unsigned, double> recipes;

  // The operations in its code, and the factor by which those count against it.
  double size = 0;
  double bulk = 1;
  // Of the main loop: its operations, and the cycles that it takes to reach and to leave it.
  double body_size = 0;
  double overhead = 0;

  // What plans are compared by.
  double score() const { return total * bulk; }
  double iteration() const { return std::max(throughput, latency) + penalties; }
};

// Prices a plan as imported, which is the scalar loop.
PlanCost PriceScalarPlan(const VPlan& plan, const Target& target);

// The loop that runs most of the iterations of a widened plan: neither a peeled one nor a row.
const VPRegionBlock& MainLoop(const VPlan& plan);

// Prices a widened plan by the same rules. `scalar` is the price of its remainder loop.
PlanCost PriceVectorPlan(const VPlan& plan, const Target& target, const PlanCost& scalar);

// Bounds on what a candidate can reach. They spare the planner from building those that must lose.

// The bulk of a plan like `plan`, which costs `cost`, with so many more copies of its main loop.
double BulkWith(double copies, const VPlan& plan, const PlanCost& cost);

// The best score of a plan like `plan`, which has a scalar tail, with a vector tail of `lanes`.
// A tail that is `complete` leaves nothing to the scalar loop.
double LeastScoreWithTail(uint64_t lanes, bool complete, const VPlan& plan, const PlanCost& cost,
                          const Target& target, const PlanCost& scalar);

// Prices one run of a block, scalar or not, or one iteration of a loop that is not widened.
PlanCost PriceStraightPlan(const VPlan& plan, const Target& target);

}  // namespace vplan

#endif  // VPLAN_COST_COST_H_
