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

}  // namespace

std::optional<Refusal> RunPasses(llvm::ArrayRef<Pass> passes, VPlan& plan,
                                 const PassContext& context, PassObserver* observer) {
  for (const Pass& pass : passes) {
    const llvm::TimeTraceScope timer("vplan:" + pass.name);
    if (observer) observer->BeforePass(pass, plan);
    const PassResult result = RunWithinBudget(pass, plan, context);
    std::optional<Refusal> objection;
    if (observer) objection = observer->AfterPass(pass, plan, result);
    if (result.refusal()) return result.refusal();
    if (objection) return objection;
  }
  return std::nullopt;
}

}  // namespace vplan
