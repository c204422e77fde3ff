#ifndef DRIVER_LLVM_VECTORIZER_H_
#define DRIVER_LLVM_VECTORIZER_H_

#include <memory>
#include <vector>

#include "absl/status/statusor.h"
#include "driver/common/setup.h"
#include "llvm/IR/PassManager.h"

namespace llvm {
class PassBuilder;
class TargetMachine;
}  // namespace llvm

namespace vplan {

class Profiling;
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

  // These run without a pass manager, on IR whose variables are in registers,
  // as after -O1. The IR takes from `machine` what it leaves unsaid about its
  // target. IR that is invalid, or for another architecture, is an error and
  // stays as it is.
  absl::StatusOr<std::vector<LoopReport>> Run(llvm::Function& function,
                                              llvm::TargetMachine& machine) const;
  absl::StatusOr<std::vector<LoopReport>> Run(llvm::Module& module,
                                              llvm::TargetMachine& machine) const;

  llvm::PreservedAnalyses run(llvm::Function& function, llvm::FunctionAnalysisManager& analyses);
  static llvm::StringRef name() { return "vplan-vectorize"; }

 private:
  friend class ChosenVectorizer;

  explicit Vectorizer(Setup setup);

  // Whether LLVM's vectorizer is to try the loops that we leave.
  bool KeepsLlvmVectorizer(const llvm::Function& function) const;

  llvm::PreservedAnalyses Vectorize(llvm::Function& function,
                                    llvm::FunctionAnalysisManager& analyses);
  llvm::PreservedAnalyses VectorizeWithVersions(llvm::Function& function,
                                                llvm::FunctionAnalysisManager& analyses);
  std::vector<LoopReport> RunTrial(llvm::Function& function,
                                   llvm::FunctionAnalysisManager& analyses) const;

  absl::StatusOr<std::vector<LoopReport>> RunOn(llvm::Module& module,
                                                llvm::ArrayRef<llvm::Function*> functions,
                                                llvm::TargetMachine& machine) const;

  Setup setup_;
  Pipeline pipeline_;
  bool before_link_ = false;   // Link-time optimization is still to come.
  bool fences_later_ = false;  // The pipeline runs `FenceProducts`.
  bool is_trial_ = false;      // Its code will be thrown away, so it makes no remarks.
  // Made on first use, so that the copies of a vectorizer that never ran do not
  // share it.
  std::shared_ptr<SourceFiles> sources_;
  std::shared_ptr<Profiling> profiling_;  // Null unless an option asks for it.
};

}  // namespace vplan

#endif  // DRIVER_LLVM_VECTORIZER_H_
