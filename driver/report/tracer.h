// Records what the vectorizer does, for `--trace`, `--explain` and the option
// `trace`. It changes nothing that it sees.

#ifndef DRIVER_REPORT_TRACER_H_
#define DRIVER_REPORT_TRACER_H_

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "driver/common/setup.h"
#include "driver/common/source_text.h"
#include "vplan/trace/trace.h"

namespace vplan {

// Serves one translation unit, on one thread.
class Tracer : public Observer {
 public:
  // It plans declined loops again as `setup` says, to confirm their cures.
  explicit Tracer(const Setup& setup);

  std::unique_ptr<LoopObserver> BeginLoop(const LoopPosition& position,
                                          const llvm::Loop* loop) override;
  std::unique_ptr<LoopObserver> BeginBlock(const LoopPosition& position,
                                           const llvm::Instruction& first) override;

  trace::Trace& trace() { return trace_; }
  // Those of `trace().loops` whose refusal suggests `cure`, confirmed or not.
  std::vector<size_t> LoopsThatSuggest(Cure cure) const;

 private:
  class Follower;
  struct FunctionState;

  std::unique_ptr<LoopObserver> Begin(const LoopPosition& position, const llvm::Function* function);
  unsigned SourceIndex(const std::string& name, const std::string& path);

  Options options_;
  Pipeline pipeline_;
  trace::Trace trace_;
  std::vector<Cure> suggestions_;
  SourceFiles sources_;
  std::map<std::string, unsigned> source_indices_;
  // Of the function that is being vectorized, by the file of the loop.
  std::map<std::string, std::weak_ptr<FunctionState>> functions_;
};

// If the option `trace` is set, makes its directory and adds an observer that
// writes a file there when the last copy of `setup` is gone.
absl::Status TraceIntoDirectory(Setup& setup);

// Where the trace of `input` goes. Files of one name in different directories get different traces.
std::string TracePath(llvm::StringRef directory, llvm::StringRef input);

}  // namespace vplan

#endif  // DRIVER_REPORT_TRACER_H_
