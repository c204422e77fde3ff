#include "passes/pipeline.h"

#include "llvm/Support/TimeProfiler.h"

namespace vplan {

std::optional<Refusal> RunPasses(llvm::ArrayRef<Pass> passes, VPlan& plan,
                                 const PassContext& context, PassObserver* observer) {
  for (const Pass& pass : passes) {
    const llvm::TimeTraceScope timer("vplan:" + pass.name);
    if (observer) observer->BeforePass(pass, plan);
    const PassResult result = pass.run(plan, context);
    std::optional<Refusal> objection;
    if (observer) objection = observer->AfterPass(pass, plan, result);
    if (result.refusal()) return result.refusal();
    if (objection) return objection;
  }
  return std::nullopt;
}

}  // namespace vplan
