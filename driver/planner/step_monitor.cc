#include "driver/planner/step_monitor.h"

#include "llvm/ADT/StringExtras.h"
#include "vplan/text/printer.h"
#include "vplan/verifier/verifier.h"

namespace vplan {
namespace {

// A valid plan file, with `comment` after its version line.
std::string CommentedPlanFile(llvm::StringRef comment, llvm::ArrayRef<const VPlan*> plans) {
  std::string lines;
  for (const llvm::StringRef line : llvm::split(comment.rtrim(), '\n')) {
    lines += ("; " + line + "\n").str();
  }
  std::string file = PrintPlanFile(plans);
  return file.insert(file.find('\n') + 1, lines);
}

}  // namespace

bool StepMonitor::WantsSteps() const {
  const Options& options = setup_.options;
  const bool prints =
      options.print_after_all || !options.print_after.empty() || !options.print_before.empty();
  return VerifiesSteps() || (prints && setup_.log) || !observers_.empty();
}

bool StepMonitor::Begin(const VPlan& plan) {
  if (VerifiesSteps() && !VerifyPlan("as imported", plan)) return false;
  if (setup_.options.check) checker_ = std::make_unique<StepChecker>(plan);
  return true;
}

bool StepMonitor::End(const VPlan& plan) {
  return failure_.empty() && VerifyPlan("after the last pass", plan) &&
         CheckPlan("the last pass", plan);
}

void StepMonitor::BeforePass(const Pass& pass, const VPlan& plan) {
  ++runs_[pass.name];
  if (Lists(setup_.options.print_before, pass)) Print("before " + StepName(pass), plan);
}

std::optional<Refusal> StepMonitor::AfterPass(const Pass& pass, const VPlan& plan,
                                              const PassResult& result) {
  const std::string step = StepName(pass);
  if (setup_.options.print_after_all || Lists(setup_.options.print_after, pass)) {
    Print("after " + step, plan);
  }
  for (const auto& observer : observers_) observer->AfterPass(pass, plan, result);
  if (result.refusal()) return std::nullopt;
  // The stores that this pass adds are no fault of the later ones.
  if (checker_ && result.changed() && pass.name == StoreUnchangedPass().name)
    checker_ = std::make_unique<StepChecker>(plan);
  if ((VerifiesSteps() && !VerifyPlan("after '" + step + "'", plan)) ||
      (result.changed() && !CheckPlan(step, plan))) {
    return Refusal{failure_};
  }
  return std::nullopt;
}

std::string StepMonitor::StepName(const Pass& pass) const {
  const unsigned run = runs_.lookup(pass.name);
  return run > 1 ? pass.name + "#" + std::to_string(run) : pass.name;
}

bool StepMonitor::Lists(llvm::ArrayRef<std::string> names, const Pass& pass) const {
  return llvm::is_contained(names, pass.name) ||
         llvm::is_contained(names, pass.name + "#" + std::to_string(runs_.lookup(pass.name)));
}

void StepMonitor::Print(const llvm::Twine& when, const VPlan& plan) {
  if (!setup_.log) return;
  *setup_.log << CommentedPlanFile((position_.Describe() + ", " + when).str(), &plan);
}

bool StepMonitor::VerifyPlan(const llvm::Twine& when, const VPlan& plan) {
  const std::optional<VerifierError> error = Verify(plan);
  if (error) failure_ = ("the plan is invalid " + when + ": " + error->message).str();
  return !error;
}

bool StepMonitor::CheckPlan(llvm::StringRef step, const VPlan& plan) {
  if (!checker_) return true;
  const std::optional<Mismatch> mismatch = checker_->Check(step, plan);
  if (!mismatch) return true;
  failure_ = llvm::StringRef(mismatch->Describe()).rtrim().str();
  reproducer_ = CommentedPlanFile(failure_ + "\nThe options were: " + PrintOptions(setup_.options) +
                                      "\nTo see it again: vplan-opt --compare FILE",
                                  {&checker_->reference(), mismatch->plan.get()});
  return false;
}

}  // namespace vplan
