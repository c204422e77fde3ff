#include "driver/llvm/carried_options.h"

#include "llvm/IR/DiagnosticHandler.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/Module.h"
#include "llvm/Passes/PassBuilder.h"

namespace vplan {
namespace {

using LtoPhase = llvm::ThinOrFullLTOPhase;

constexpr char kOptionsAttribute[] = "vplan-options";
constexpr char kRemarksAttribute[] = "vplan-remarks";
constexpr char kMissedRemarksAttribute[] = "vplan-missed-remarks";

// Inlining drops the callee's attributes, but a module inherits the flags of each module that it
// takes code from.
constexpr char kNoReadAheadFlag[] = "vplan-no-read-ahead";
constexpr char kMayHaveReadAheadFlag[] = "vplan-may-have-read-ahead";

void SetFlag(llvm::Module& module, llvm::StringRef name) {
  module.setModuleFlag(llvm::Module::Max, name, 1);
}

WantedRemarks RemarksOfHost(const llvm::LLVMContext& context) {
  const llvm::DiagnosticHandler& handler = *context.getDiagHandlerPtr();
  return {handler.isPassedOptRemarkEnabled("vplan"), handler.isMissedOptRemarkEnabled("vplan")};
}

struct RecordOptions : llvm::PassInfoMixin<RecordOptions> {
  llvm::PreservedAnalyses run(llvm::Module& module, llvm::ModuleAnalysisManager&) const {
    if (options.no_read_ahead) {
      SetFlag(module, kNoReadAheadFlag);
    } else if (vectorized && !options.off) {
      SetFlag(module, kMayHaveReadAheadFlag);
    }
    const std::string text = PrintOptions(options);
    const WantedRemarks remarks = vectorized ? WantedRemarks() : RemarksOfHost(module.getContext());
    for (llvm::Function& function : module) {
      if (function.isDeclaration()) continue;
      if (!text.empty()) function.addFnAttr(kOptionsAttribute, text);
      if (remarks.vectorized) function.addFnAttr(kRemarksAttribute);
      if (remarks.missed) function.addFnAttr(kMissedRemarksAttribute);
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
          "with -O1 -flto; give it when compiling too",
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
            phase == LtoPhase::FullLTOPreLink && level == llvm::OptimizationLevel::O1;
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

WantedRemarks CarriedRemarks(const llvm::Function& function) {
  const WantedRemarks printed = RemarksOfHost(function.getContext());
  return {function.hasFnAttribute(kRemarksAttribute) && !printed.vectorized,
          function.hasFnAttribute(kMissedRemarksAttribute) && !printed.missed};
}

}  // namespace vplan
