// Shows that each pass kept the meaning of a loop, or names the first that did not.

#ifndef VPLAN_INTERP_CHECKER_H_
#define VPLAN_INTERP_CHECKER_H_

#include <memory>
#include <optional>
#include <string>

#include "vplan/ir/plan.h"

namespace vplan {

struct Mismatch {
  std::string pass;        // The first whose plan is wrong on these inputs.
  std::string difference;  // One line: the fault, or the first differing byte or live-out.
  std::string inputs;      // Several lines.
  // What that pass made. Checking it against the reference finds the mismatch again, also after
  // both were printed and parsed.
  std::shared_ptr<const VPlan> plan;

  // All of the above but the plan, for the user. It ends in a newline.
  std::string Describe() const;
};

// Judges one chain of plans against the first. Live-ins are matched by name.
class StepChecker {
 public:
  // Keeps a copy of `reference`, which is usually the plan as imported but may be in any phase.
  explicit StepChecker(const VPlan& reference);
  ~StepChecker();

  // `plan` must be valid. A pass that changed nothing need not be reported.
  std::optional<Mismatch> Check(llvm::StringRef pass, const VPlan& plan);

  // Why the last plan does not count as checked, or nothing if some input ran its vector body.
  std::optional<std::string> WhyUnchecked() const;

  const VPlan& reference() const;

 private:
  class State;

  std::unique_ptr<State> state_;
};

}  // namespace vplan

#endif  // VPLAN_INTERP_CHECKER_H_
