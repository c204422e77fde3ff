#include "driver/llvm/carried_options.h"

#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/Module.h"
#include "llvm/Passes/PassBuilder.h"

namespace vplan {
namespace {

using LtoPhase = llvm::ThinOrFullLTOPhase;

constexpr char kOptionsAttribute[] = "vplan-options";

// Inlining drops the callee's attributes, but a module inherits the flags of each module that it
// takes code from.
constexpr char kNoReadAheadFlag[] = "vplan-no-read-ahead";
constexpr char kMayHaveReadAheadFlag[] = "vplan-may-have-read-ahead";

void SetFlag(llvm::Module& module, llvm::StringRef name) {
  module.setModuleFlag(llvm::Module::Max, name, 1);
}

struct RecordOptions : llvm::PassInfoMixin<RecordOptions> {
  llvm::PreservedAnalyses run(llvm::Module& module, llvm::ModuleAnalysisManager&) const {
    if (options.no_read_ahead) {
      SetFlag(module, kNoReadAheadFlag);
    } else if (vectorized && !options.off) {
      SetFlag(module, kMayHaveReadAheadFlag);
    }
    if (const std::string text = PrintOptions(options); !text.empty()) {
      for (llvm::Function& function : module) {
        if (!function.isDeclaration()) function.addFnAttr(kOptionsAttribute, text);
      }
    }
    return llvm::PreservedAnalyses::all();
  }
  static llvm::StringRef name() { return "vplan-record-options"; }
  static bool isRequired() { return true; }

  Options options;
  bool vectorized;  // The vectorizer has run already.
};

struct WarnOfEarlierReadAhead : llvm::PassInfoMixin<WarnOfEarlierReadAhead> {
  static llvm::PreservedAnalyses run(llvm::Module& module, llvm::ModuleAnalysisManager&) {
    if (module.getModuleFlag(kMayHaveReadAheadFlag)) {
      module.getContext().diagnose(llvm::DiagnosticInfoGeneric(
          "vplan: 'no-read-ahead' has no effect on the loops that were vectorized when compiling "
          "with -flto; give it when compiling too",
          llvm::DS_Warning));
    }
    return llvm::PreservedAnalyses::all();
  }
  static llvm::StringRef name() { return "vplan-warn-of-read-ahead"; }
  static bool isRequired() { return true; }
};

}  // namespace

void CarryOptionsToLink(const Options& options, llvm::PassBuilder& builder) {
  builder.registerOptimizerLastEPCallback(
      [options](llvm::ModulePassManager& passes, llvm::OptimizationLevel level, LtoPhase phase) {
        if (phase != LtoPhase::ThinLTOPreLink && phase != LtoPhase::FullLTOPreLink) return;
        const bool vectorized =
            phase == LtoPhase::FullLTOPreLink && level != llvm::OptimizationLevel::O0;
        passes.addPass(RecordOptions{.options = options, .vectorized = vectorized});
      });
  if (!options.no_read_ahead) return;
  builder.registerFullLinkTimeOptimizationEarlyEPCallback(
      [](llvm::ModulePassManager& passes, llvm::OptimizationLevel) {
        passes.addPass(WarnOfEarlierReadAhead());
      });
}

std::string CarriedOptions(const llvm::Function& function) {
  std::string text = function.getFnAttribute(kOptionsAttribute).getValueAsString().str();
  if (function.getParent()->getModuleFlag(kNoReadAheadFlag)) text += ",no-read-ahead";
  return text;
}

}  // namespace vplan
