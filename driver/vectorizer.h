#ifndef DRIVER_VECTORIZER_H_
#define DRIVER_VECTORIZER_H_

#include <memory>
#include <vector>

#include "absl/status/statusor.h"
#include "driver/setup.h"
#include "llvm/IR/PassManager.h"

namespace llvm {
class PassBuilder;
class TargetMachine;
}  // namespace llvm

namespace vplan {

class SourceFiles;

// The vectorizer, as an LLVM function pass. Each thread needs a copy of its
// own; copies share their observers.
class Vectorizer : public llvm::PassInfoMixin<Vectorizer> {
 public:
  static absl::StatusOr<Vectorizer> Create(Setup setup = {});

  // Takes the place of LLVM's loop vectorizer in the pipelines that `builder`
  // builds from now on, but for -O0. Only a builder with instrumentation
  // callbacks can turn LLVM's pass off.
  void AddTo(llvm::PassBuilder& builder) const;

  // Runs on one function, without a pass manager. Its variables should be in
  // registers, as after -O1.
  std::vector<LoopReport> Run(llvm::Function& function,
                              llvm::TargetMachine& machine) const;

  llvm::PreservedAnalyses run(llvm::Function& function,
                              llvm::FunctionAnalysisManager& analyses);
  static llvm::StringRef name() { return "vplan-vectorize"; }

 private:
  explicit Vectorizer(Setup setup);

  Setup setup_;
  Pipeline pipeline_;
  bool before_link_ = false;  // Link-time optimization is still to come.
  // Made on first use, so that the copies of a vectorizer that never ran do not
  // share it.
  std::shared_ptr<SourceFiles> sources_;
};

}  // namespace vplan

#endif  // DRIVER_VECTORIZER_H_
