#ifndef DRIVER_LLVM_PROFILING_H_
#define DRIVER_LLVM_PROFILING_H_

#include <memory>
#include <mutex>
#include <set>

#include "driver/common/setup.h"
#include "driver/report/finding.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/PassManager.h"

namespace vplan {

// Serves the options `profile` and `record` for all the copies of a vectorizer. A profile that
// cannot be used costs a warning in the log, and the loops are planned as without it.
class Profiling {
 public:
  // Null if neither option is set.
  static absl::StatusOr<std::shared_ptr<Profiling>> Create(const Setup& setup);

  explicit Profiling(const Setup& setup) : options_(setup.options), log_(setup.log) {}
  // Writes the loops that were recorded.
  ~Profiling();

  // Gives each loop of `function` its `LoopProfile`. Returns whether any has one.
  bool Apply(llvm::Function& function, llvm::FunctionAnalysisManager& analyses,
             SourceFiles& sources);
  // Call it once blocks are emitted: the loops that they replace are in no profile.
  void WarnOfUnknownLoops(const llvm::LoopInfo& loops, SourceFiles& sources);

  void Record(std::vector<Finding> loops);

 private:
  void Load();
  void WarnOfUnknown(const LoopPosition& position);
  void Warn(const llvm::Twine& message);

  const Options options_;
  llvm::raw_ostream* const log_;
  llvm::StringMap<Measurement> measured_;  // By id.
  std::set<std::string> file_names_;
  double seconds_ = 0;
  double iterations_ = 0;

  std::mutex mutex_;  // For the rest.
  std::set<std::string> warnings_;
  Report recorded_;
};

}  // namespace vplan

#endif  // DRIVER_LLVM_PROFILING_H_
