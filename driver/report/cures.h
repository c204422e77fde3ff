// Finds what the author of a declined loop could change, by planning again.

#ifndef DRIVER_REPORT_CURES_H_
#define DRIVER_REPORT_CURES_H_

#include <string>

#include "driver/common/setup.h"
#include "driver/planner/planner.h"

namespace vplan {

// Advice under which `imported` gains, with that gain; or empty. Only a flag can cure a loop
// `in_library`.
std::string FindCure(const VPlan& imported, const Target& target, const Pipeline& pipeline,
                     const PlannerOptions& options, bool in_library);

// Finds the cure of each loop that the vectorizer reports, in that order.
class CureFinder final : public Observer {
 public:
  explicit CureFinder(const Setup& setup)
      : options_(setup.options), pipeline_(EnabledPasses(setup)) {}

  std::unique_ptr<LoopObserver> BeginLoop(const LoopPosition& position, const llvm::Loop*) override;

  std::vector<std::string> cures;

 private:
  class Follower;

  Options options_;
  Pipeline pipeline_;
};

}  // namespace vplan

#endif  // DRIVER_REPORT_CURES_H_
