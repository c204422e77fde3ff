#include "driver/planner/loop_attempt.h"

#include "driver/common/refusal_text.h"
#include "driver/planner/block_planner.h"
#include "vplan/target/tuning.h"
#include "vplan/trace/trace.h"

namespace vplan {
namespace {

using Verdict = LoopReport::Verdict;

bool StoresLaneByLane(const VPlan& plan) {
  return llvm::any_of(RecipesIn(plan.root()), [](const VPRecipe* recipe) {
    return recipe->MayWrite() && recipe->form() != Form::kVector &&
           (recipe->mask() || recipe->parent()->parent()->IsReplicate());
  });
}

}  // namespace

PlannerOptions PlannerOptionsOf(const Options& options) {
  return {.force_vf = options.force_vf,
          .force_uf = options.force_uf,
          .scalable = options.scalable,
          .tail = options.tail,
          .force = options.force,
          .read_ahead = !options.no_read_ahead,
          .max_steps = options.max_steps ? options.max_steps : WorkBudget::kDefaultSteps};
}

LoopAttempt::LoopAttempt(const Setup& setup, LoopPosition position, const llvm::Loop* loop)
    : setup_(setup), report_{.position = std::move(position)} {
  for (const auto& observer : setup.observers) {
    if (auto follower = observer->BeginLoop(report_.position, loop)) {
      observers_.push_back(std::move(follower));
    }
  }
}

LoopAttempt::LoopAttempt(const Setup& setup, LoopPosition position, const llvm::Instruction& first)
    : setup_(setup), report_{.position = std::move(position)} {
  for (const auto& observer : setup.observers) {
    if (auto follower = observer->BeginBlock(report_.position, first))
      observers_.push_back(std::move(follower));
  }
}

void LoopAttempt::Plan(const VPlan& imported, const Target& target, const Pipeline& pipeline,
                       bool force) {
  if (!Begin(imported, target)) return End(nullptr, std::nullopt);
  PlannerOptions planner_options = PlannerOptionsOf(setup_.options);
  planner_options.force |= force;
  const auto plan = report_.position.block ? PlanBlock : PlanLoop;
  Decision decision = plan(imported, target, pipeline, planner_options,
                           monitor_->WantsSteps() ? monitor_.get() : nullptr);
  AdviseOnRaces(imported, target, pipeline, decision);
  End(std::move(decision));
}

void LoopAttempt::AdviseOnRaces(const VPlan& imported, const Target& target,
                                const Pipeline& pipeline, const Decision& now) {
  if (!now.plan || setup_.options.allow_store_races || !StoresLaneByLane(*now.plan)) return;
  const auto plan = report_.position.block ? PlanBlock : PlanLoop;
  const Decision racing =
      plan(imported, target, WithStoreRaces(pipeline), PlannerOptionsOf(setup_.options), nullptr);
  if (!racing.plan || racing.gain() < tuning::kMinGain * now.gain()) return;
  advice_ =
      "if no other thread uses the elements that it leaves unchanged, the option "
      "'allow-store-races' gains " +
      DescribeGain(racing.gain());
}

void LoopAttempt::Adopt(const VPlan& imported, const Target& target, const Pipeline& pipeline,
                        Decision decision) {
  monitor_ = std::make_unique<StepMonitor>(setup_, report_.position, observers_);
  if (monitor_->WantsSteps()) return Plan(imported, target, pipeline);
  AdviseOnRaces(imported, target, pipeline, decision);
  End(std::move(decision));
}

void LoopAttempt::End(Decision decision) {
  for (const auto& observer : observers_) observer->Planned(decision);
  report_.scalar_cycles = report_.cycles = decision.scalar.total;
  if (decision.plan) {
    report_.cycles = decision.candidates[decision.chosen].cost.total;
    report_.candidate = decision.candidates[decision.chosen].candidate;
    report_.gain = decision.gain();
    report_.idioms = std::move(decision.idioms);
    report_.guards = std::move(decision.guards);
  }
  End(std::move(decision.plan), std::move(decision.refusal));
}

void LoopAttempt::Transform(std::unique_ptr<VPlan> plan, const Target& target,
                            llvm::ArrayRef<Pass> passes, const Candidate& candidate) {
  if (!Begin(*plan, target)) return End(nullptr, std::nullopt);
  report_.candidate = candidate;
  const PlannerOptions options = PlannerOptionsOf(setup_.options);
  WorkBudget budget(options.max_steps);
  const PassContext context = {target, candidate, options.read_ahead, &budget};
  std::optional<Refusal> refusal = RunPasses(passes, *plan, context, monitor_.get());
  End(std::move(plan), std::move(refusal));
}

bool LoopAttempt::Begin(const VPlan& plan, const Target& target) {
  for (const auto& observer : observers_) observer->Imported(plan, target);
  monitor_ = std::make_unique<StepMonitor>(setup_, report_.position, observers_);
  return monitor_->Begin(plan);
}

void LoopAttempt::End(std::unique_ptr<VPlan> plan, std::optional<Refusal> refusal) {
  if (plan && !refusal && monitor_->End(*plan)) {
    plan_ = std::move(plan);
    report_.verdict = Verdict::kVectorized;
    if (const StepChecker* checker = monitor_->checker()) {
      const std::optional<std::string> why = checker->WhyUnchecked();
      report_.checked = !why;
      report_.why_unchecked = why.value_or("");
    }
  } else if (!monitor_->failure().empty()) {
    report_.verdict = Verdict::kFailed;
    report_.reproducer = monitor_->reproducer();
    refusal_ = Refusal{"internal error: " + monitor_->failure()};
  } else {
    Decline(std::move(*refusal));
  }
  monitor_.reset();
}

void LoopAttempt::Decline(Refusal refusal) {
  report_.verdict = Verdict::kDeclined;
  refusal_ = std::move(refusal);
}

void LoopAttempt::Yield(std::string why) {
  if (report_.verdict == Verdict::kFailed) return;
  report_ = {.position = std::move(report_.position), .verdict = Verdict::kOtherLevel};
  refusal_ = Refusal{std::move(why)};
  plan_.reset();
}

void LoopAttempt::Shaped(const trace::Nest& nest) {
  for (const auto& observer : observers_) observer->Shaped(nest);
  const trace::Shape* shape = nest.Broken();
  if (!shape) return;
  report_.verdict = Verdict::kFailed;
  const std::string failure = "the shape '" + shape->name + "' is wrong: " + shape->error;
  refusal_ = Refusal{"internal error: " + failure};
  plan_.reset();
}

void LoopAttempt::Decide(SourceFiles* sources) {
  if (plan_ && sources && !advice_.empty())
    report_.level_reason += (report_.level_reason.empty() ? "" : "; ") + advice_;
  if (refusal_ && sources) {
    report_.cause = DescribeRefusal(*refusal_, report_.position.file, *sources);
    report_.general_cause = GeneralizeRefusal(*refusal_);
    report_.cure = refusal_->cure;
  }
  for (const auto& observer : observers_) {
    observer->Decided(report_, plan_.get(), refusal_ ? &*refusal_ : nullptr);
  }
  for (const auto& observer : setup_.observers) observer->Report(report_);
}

void LoopAttempt::Emitted(const llvm::Function& function) {
  for (const auto& observer : observers_) observer->Emitted(function);
}

}  // namespace vplan
