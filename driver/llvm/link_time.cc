#include "driver/llvm/link_time.h"

#include "driver/llvm/vectorizer.h"
#include "llvm/Analysis/CFG.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"
#include "vplan/frontend/platform.h"

namespace vplan {
namespace {

using LtoPhase = llvm::ThinOrFullLTOPhase;

constexpr char kMark[] = "vplan.link_check";
constexpr char kWarning[] =
    "VPlan did not run. Under -flto it vectorizes in the linker: link at -O2 or higher, through "
    "vplan-clang or with -fuse-ld=lld -Wl,--load-pass-plugin=libvplan_plugin.so";

bool AwaitsLink(const llvm::Module& module) { return module.getFunction(kMark) != nullptr; }

// Full LTO runs these both before and in the link. The first run would hand the second one loops
// that are unrolled or partly vectors already.
bool WaitsForLink(llvm::StringRef pass) {
  return pass == Vectorizer::name() ||
         llvm::is_contained({"LoopVectorizePass", "LoopUnrollPass", "LoopUnrollAndJamPass",
                             "SLPVectorizerPass", "WarnMissedTransformationsPass"},
                            pass);
}

// At -O1 the link of full LTO has no vectorizer.
bool LinkVectorizes(LtoPhase phase, llvm::OptimizationLevel level) {
  const bool full = phase == LtoPhase::FullLTOPreLink || phase == LtoPhase::FullLTOPostLink;
  return level.getSpeedupLevel() >= (full ? 2 : 1);
}

bool PrecedesLink(LtoPhase phase) {
  return phase == LtoPhase::FullLTOPreLink || phase == LtoPhase::ThinLTOPreLink;
}

bool HasLoopForUs(const llvm::Function& function) {
  if (function.isDeclaration() || ScreenTarget(function)) return false;
  llvm::SmallVector<std::pair<const llvm::BasicBlock*, const llvm::BasicBlock*>> back_edges;
  llvm::FindFunctionBackedges(function, back_edges);
  return !back_edges.empty();
}

// The mark is a function that nothing calls but itself. The code generator of any linker warns of
// that call, and a link keeps one copy of it, so there is one warning.
struct AddMark : llvm::PassInfoMixin<AddMark> {
  static llvm::PreservedAnalyses run(llvm::Module& module, llvm::ModuleAnalysisManager&) {
    if (AwaitsLink(module) || llvm::none_of(module, HasLoopForUs)) {
      return llvm::PreservedAnalyses::all();
    }
    llvm::IRBuilder<> builder(module.getContext());
    llvm::Function* mark = llvm::Function::createWithDefaultAttr(
        llvm::FunctionType::get(builder.getVoidTy(), false), llvm::Function::LinkOnceODRLinkage,
        module.getDataLayout().getProgramAddressSpace(), kMark, &module);
    mark->setVisibility(llvm::Function::HiddenVisibility);
    if (module.getTargetTriple().supportsCOMDAT()) mark->setComdat(module.getOrInsertComdat(kMark));
    mark->addFnAttr("dontcall-warn", kWarning);
    mark->addFnAttr(llvm::Attribute::NoInline);
    mark->addFnAttr(llvm::Attribute::NoUnwind);
    builder.SetInsertPoint(llvm::BasicBlock::Create(module.getContext(), "", mark));
    builder.CreateCall(mark)->setTailCallKind(llvm::CallInst::TCK_NoTail);
    builder.CreateRetVoid();
    llvm::appendToCompilerUsed(module, {mark});
    return llvm::PreservedAnalyses::none();
  }
  static llvm::StringRef name() { return "vplan-leave-to-link"; }
  static bool isRequired() { return true; }
};

struct RemoveMark : llvm::PassInfoMixin<RemoveMark> {
  static llvm::PreservedAnalyses run(llvm::Module& module, llvm::ModuleAnalysisManager&) {
    llvm::Function* mark = module.getFunction(kMark);
    if (!mark) return llvm::PreservedAnalyses::all();
    llvm::removeFromUsedLists(module, [&](const llvm::Constant* used) { return used == mark; });
    mark->replaceAllUsesWith(llvm::Constant::getNullValue(mark->getType()));
    mark->eraseFromParent();
    return llvm::PreservedAnalyses::none();
  }
  static llvm::StringRef name() { return "vplan-take-in-link"; }
  static bool isRequired() { return true; }
};

}  // namespace

void LeaveLoopsToLink(llvm::PassBuilder& builder) {
  builder.registerOptimizerEarlyEPCallback(
      [](llvm::ModulePassManager& passes, llvm::OptimizationLevel level, LtoPhase phase) {
        if (PrecedesLink(phase) && LinkVectorizes(phase, level)) passes.addPass(AddMark());
      });
  llvm::PassInstrumentationCallbacks* instrumentation = builder.getPassInstrumentationCallbacks();
  if (!instrumentation) return;
  instrumentation->registerShouldRunOptionalPassCallback([](llvm::StringRef pass, llvm::Any unit) {
    const auto* function = llvm::any_cast<const llvm::Function*>(&unit);
    return !function || !WaitsForLink(pass) || !AwaitsLink(*(*function)->getParent());
  });
}

void TakeLoopsInLink(llvm::PassBuilder& builder) {
  // This hook also serves the machine code of a fat object, which is made after its bitcode.
  builder.registerOptimizerEarlyEPCallback(
      [](llvm::ModulePassManager& passes, llvm::OptimizationLevel level, LtoPhase phase) {
        if (!PrecedesLink(phase) && LinkVectorizes(phase, level)) passes.addPass(RemoveMark());
      });
  builder.registerFullLinkTimeOptimizationEarlyEPCallback(
      [](llvm::ModulePassManager& passes, llvm::OptimizationLevel level) {
        if (LinkVectorizes(LtoPhase::FullLTOPostLink, level)) passes.addPass(RemoveMark());
      });
}

}  // namespace vplan
