#ifndef DRIVER_PLANNER_LOOP_ATTEMPT_H_
#define DRIVER_PLANNER_LOOP_ATTEMPT_H_

#include <memory>
#include <string>
#include <vector>

#include "driver/common/setup.h"
#include "driver/common/source_text.h"
#include "driver/planner/planner.h"
#include "driver/planner/step_monitor.h"

namespace vplan {

PlannerOptions PlannerOptionsOf(const Options& options);

// One loop on its way to a verdict, from IR or from a plan file. It keeps the
// observers informed.
class LoopAttempt {
 public:
  // `setup` must outlive it. `loop` may be null.
  LoopAttempt(const Setup& setup, LoopPosition position, const llvm::Loop* loop);
  // For a block, which a reader would say starts at `first`.
  LoopAttempt(const Setup& setup, LoopPosition position, const llvm::Instruction& first);
  LoopAttempt(const LoopAttempt&) = delete;
  LoopAttempt& operator=(const LoopAttempt&) = delete;

  // Lets the planner choose a candidate. `force` adds to the option of that
  // name.
  void Plan(const VPlan& imported, const Target& target, const Pipeline& pipeline,
            bool force = false);
  // Takes what the planner made of a block while nobody watched. If anyone wants to see the steps,
  // it is planned again.
  void Adopt(const VPlan& imported, const Target& target, const Pipeline& pipeline,
             Decision decision);
  // Runs `passes` for one candidate, without pricing it.
  void Transform(std::unique_ptr<VPlan> plan, const Target& target, llvm::ArrayRef<Pass> passes,
                 const Candidate& candidate);
  void Decline(Refusal refusal);
  // Gives way to another loop of the nest.
  void Yield(std::string why);
  // Tells of the shapes of its nest. If one is wrong, the attempt fails.
  void Shaped(const trace::Nest& nest);
  void set_level_reason(std::string reason) { report_.level_reason = std::move(reason); }
  void set_version(llvm::StringRef version, llvm::StringRef why_none) {
    report_.version = version;
    report_.why_no_version = why_none;
  }

  // Verified, and null unless the loop is to be vectorized.
  const VPlan* plan() const { return plan_.get(); }
  const LoopReport& report() const { return report_; }

  // Makes the verdict final. The cause is put into words only if `sources` is
  // given.
  void Decide(SourceFiles* sources);
  void Emitted(const llvm::Function& function);

 private:
  bool Begin(const VPlan& plan, const Target& target);
  void AdviseOnRaces(const VPlan& imported, const Target& target, const Pipeline& pipeline,
                     const Decision& now);
  void End(Decision decision);
  void End(std::unique_ptr<VPlan> plan, std::optional<Refusal> refusal);

  const Setup& setup_;
  LoopReport report_;
  std::vector<std::unique_ptr<LoopObserver>> observers_;
  std::unique_ptr<StepMonitor> monitor_;
  std::unique_ptr<VPlan> plan_;
  std::optional<Refusal> refusal_;
  std::string advice_;  // How the plan could be faster.
};

}  // namespace vplan

#endif  // DRIVER_PLANNER_LOOP_ATTEMPT_H_
