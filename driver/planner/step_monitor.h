#ifndef DRIVER_PLANNER_STEP_MONITOR_H_
#define DRIVER_PLANNER_STEP_MONITOR_H_

#include <memory>
#include <optional>
#include <string>

#include "driver/common/setup.h"
#include "llvm/ADT/StringMap.h"
#include "vplan/interp/checker.h"

namespace vplan {

// Does to each step of one loop what the options ask for: prints, verifies and
// checks the plan, and shows it to the observers.
class StepMonitor final : public PassObserver {
 public:
  // All arguments must outlive it.
  StepMonitor(const Setup& setup, const LoopPosition& position,
              llvm::ArrayRef<std::unique_ptr<LoopObserver>> observers)
      : setup_(setup), position_(position), observers_(observers) {}

  // Whether it has anything to do between `Begin` and `End`.
  bool WantsSteps() const;

  // Both return false after a failure.
  bool Begin(const VPlan& plan);
  bool End(const VPlan& plan);

  void BeforePass(const Pass& pass, const VPlan& plan) override;
  std::optional<Refusal> AfterPass(const Pass& pass, const VPlan& plan,
                                   const PassResult& result) override;

  // The bug that the verifier or the checker found, or empty.
  const std::string& failure() const { return failure_; }
  const std::string& reproducer() const { return reproducer_; }
  // Null without the option `check`.
  const StepChecker* checker() const { return checker_.get(); }

 private:
  bool VerifiesSteps() const { return setup_.options.verify_each || setup_.options.check; }
  std::string StepName(const Pass& pass) const;
  bool Lists(llvm::ArrayRef<std::string> names, const Pass& pass) const;
  void Print(const llvm::Twine& when, const VPlan& plan);
  bool VerifyPlan(const llvm::Twine& when, const VPlan& plan);
  bool CheckPlan(llvm::StringRef step, const VPlan& plan);

  const Setup& setup_;
  const LoopPosition& position_;
  llvm::ArrayRef<std::unique_ptr<LoopObserver>> observers_;
  llvm::StringMap<unsigned> runs_;
  std::unique_ptr<StepChecker> checker_;
  std::string failure_;
  std::string reproducer_;
};

}  // namespace vplan

#endif  // DRIVER_PLANNER_STEP_MONITOR_H_
