// What the planner is asked, and what it answers.

#ifndef DRIVER_PLANNER_DECISION_H_
#define DRIVER_PLANNER_DECISION_H_

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "passes/pass.h"
#include "vplan/cost/cost.h"

namespace vplan {

// What overrides the cost model. Nothing here overrides legality.
struct PlannerOptions {
  unsigned force_vf = 0;
  unsigned force_uf = 0;
  bool scalable = false;     // A forced VF counts in units of vscale; only scalable VFs are tried.
  std::optional<Tail> tail;  // Falls back to the scalar tail where it is not legal.
  bool force = false;        // Vectorize even at a loss.
  bool read_ahead = true;
  uint64_t max_steps = WorkBudget::kDefaultSteps;
};

struct PricedCandidate {
  Candidate candidate;
  std::optional<Refusal> refusal;  // If so, it has no cost.
  PlanCost cost;
};

struct Decision {
  std::unique_ptr<VPlan> plan;     // Ready for the backend, or null.
  std::optional<Refusal> refusal;  // Why it is null.
  PlanCost scalar;
  std::vector<PricedCandidate> candidates;
  size_t chosen = 0;  // The best of them, if any could be priced, even where it loses to `scalar`.
  std::vector<std::string> idioms;  // What the plan does beyond the usual: "early exit", "scan".
  std::vector<std::string> guards;  // What it tests at run time.

  double gain() const { return scalar.total / candidates[chosen].cost.total; }
};

}  // namespace vplan

#endif  // DRIVER_PLANNER_DECISION_H_
