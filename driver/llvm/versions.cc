// The vectorizer's part in the option `dispatch`.

#include "driver/dispatch/dispatch.h"
#include "driver/dispatch/retarget.h"
#include "driver/llvm/vectorizer.h"

namespace vplan {

std::vector<LoopReport> Vectorizer::RunTrial(llvm::Function& function,
                                             llvm::FunctionAnalysisManager& analyses) const {
  const auto collector = std::make_shared<ReportCollector>();
  Vectorizer silent = *this;
  silent.is_trial_ = true;
  silent.setup_.observers = {collector};
  silent.setup_.log = nullptr;
  silent.setup_.diagnose = false;
  silent.setup_.options.count = silent.setup_.options.check = false;
  silent.Vectorize(function, analyses);
  return std::move(collector->reports);
}

llvm::PreservedAnalyses Vectorizer::VectorizeWithVersions(llvm::Function& function,
                                                          llvm::FunctionAnalysisManager& analyses) {
  const std::vector<llvm::Function*> versions =
      AddVersions(function, analyses, setup_.options, before_link_,
                  [&](llvm::Function& trial) { return RunTrial(trial, analyses); });
  Vectorize(function, analyses);
  for (llvm::Function* version : versions) {
    Vectorize(*version, analyses);
    KeepRemaindersRolled(*version);
    if (!fences_later_) FenceProducts::run(*version, analyses);
    analyses.clear(*version, version->getName());
  }
  return llvm::PreservedAnalyses::none();
}

}  // namespace vplan
