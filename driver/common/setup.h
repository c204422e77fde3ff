#ifndef DRIVER_COMMON_SETUP_H_
#define DRIVER_COMMON_SETUP_H_

#include <memory>
#include <vector>

#include "absl/status/statusor.h"
#include "driver/common/observer.h"
#include "driver/common/options.h"
#include "llvm/Support/raw_ostream.h"
#include "passes/pipeline.h"

namespace vplan {

// All that a run of the vectorizer depends on, beside its input.
struct Setup {
  Options options;
  Pipeline pipeline = DefaultPipeline();
  std::vector<std::shared_ptr<Observer>> observers;
  // Where the options `print-before`, `print-after` and `print-after-all`
  // write, if anywhere.
  llvm::raw_ostream* log = nullptr;
  // Give the LLVMContext a warning for a loop that is declined against its pragma. A failed loop
  // gets a warning too, in `log` if there is one; with `verify-each` or `check` it gets an error.
  // A context without a diagnostic handler prints them all, and exits on the error.
  bool diagnose = false;
  Pipeline block_pipeline = DefaultBlockPipeline();
};

// Fails if the options name an unknown pass, or disable a required one.
absl::Status Validate(const Setup& setup);

// The pipeline without the disabled passes.
Pipeline EnabledPasses(const Setup& setup);
Pipeline EnabledBlockPasses(const Setup& setup);

// A pipeline for loops or for blocks, as the option `allow-store-races` makes it.
Pipeline WithStoreRaces(Pipeline pipeline);

// The passes for loops, then those for blocks.
Pipeline AllPasses(const Setup& setup);

// The index of a pass. "cse#2" names the second of that name.
absl::StatusOr<size_t> FindPass(const Pipeline& pipeline, llvm::StringRef name);

// Adds `pass` after the one that `name` names. It takes that one's stage.
absl::Status InsertPassAfter(Pipeline& pipeline, llvm::StringRef name, Pass pass);

}  // namespace vplan

#endif  // DRIVER_COMMON_SETUP_H_
