#include "passes/pipeline.h"

#include "llvm/Support/TimeProfiler.h"

namespace vplan {
namespace {

PassResult RunWithinBudget(const Pass& pass, VPlan& plan, const PassContext& context) {
  plan.set_budget(context.budget);
  PassResult result = pass.run(plan, context);
  const bool is_over = plan.OutOfBudget();
  plan.set_budget(nullptr);
  if (!is_over) return result;
  return Refusal{"planning it takes more than " + std::to_string(context.budget->limit()) +
                 " steps"};
}

// Once a pass has run without what it needs, as on a plan written by hand, nothing is promised.
void Establish(const Pass& pass, PlanInfo& info) {
  const bool is_on_course =
      (info.established & pass.needs) == pass.needs && info.phase < Phase::kVector;
  info.established = is_on_course ? info.established | pass.results : 0;
}

}  // namespace

std::optional<Refusal> RunPasses(llvm::ArrayRef<Pass> passes, VPlan& plan,
                                 const PassContext& context, PassObserver* observer) {
  for (const Pass& pass : passes) {
    const llvm::TimeTraceScope timer("vplan:" + pass.name);
    if (observer) observer->BeforePass(pass, plan);
    const PassResult result = RunWithinBudget(pass, plan, context);
    if (!result.refusal()) Establish(pass, plan.info());
    std::optional<Refusal> objection;
    if (observer) objection = observer->AfterPass(pass, plan, result);
    if (result.refusal()) return result.refusal();
    if (objection) return objection;
  }
  return std::nullopt;
}

}  // namespace vplan
