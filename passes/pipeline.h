#ifndef PASSES_PIPELINE_H_
#define PASSES_PIPELINE_H_

#include <functional>
#include <string>
#include <vector>

#include "passes/pass.h"

namespace vplan {

// How often a pass runs.
enum class Stage : uint8_t {
  kPrepare,    // Once per loop.
  kCandidate,  // Once per candidate, which is then priced.
  kFinish,     // On the chosen candidate.
};

struct Pass {
  std::string name;  // A pass may stand in the pipeline more than once.
  Stage stage;
  std::function<PassResult(VPlan&, const PassContext&)> run;
  std::string summary;     // One line on what it does.
  bool required = false;   // Later passes rely on it, so it cannot be disabled.
  Properties needs = 0;    // What earlier passes must have established.
  Properties results = 0;  // What it establishes. Only a required pass can.
};

using Pipeline = std::vector<Pass>;

Pipeline DefaultPipeline();
// For straight code. The stages mean for a block what they do for a loop.
Pipeline DefaultBlockPipeline();
// It breaks a promise, so it joins a pipeline only if the user asks for that.
Pass StoreUnchangedPass();

// Serves the verifier, printing, the trace and the checker.
class PassObserver {
 public:
  virtual ~PassObserver() = default;

  virtual void BeforePass(const Pass& pass, const VPlan& plan) {}
  // A refusal stops the pipeline, and the loop stays scalar.
  virtual std::optional<Refusal> AfterPass(const Pass& pass, const VPlan& plan,
                                           const PassResult& result) = 0;
};

// Runs `passes` in order, up to the first refusal or the end of the budget. `observer` may be null.
std::optional<Refusal> RunPasses(llvm::ArrayRef<Pass> passes, VPlan& plan,
                                 const PassContext& context, PassObserver* observer);

}  // namespace vplan

#endif  // PASSES_PIPELINE_H_
