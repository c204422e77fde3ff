// A compiler's middle end: runs LLVM's -O3 pipeline, with VPlan in it, on an IR file.

#include <llvm/IR/Module.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/TargetParser/Host.h>
#include <vplan/vplan.h>

int main(int argc, char** argv) {
  llvm::LLVMContext context;
  llvm::SMDiagnostic diagnostic;
  const auto module = llvm::parseIRFile(argc > 1 ? argv[1] : "-", diagnostic, context);
  if (!module) {
    diagnostic.print(argv[0], llvm::errs());
    return 1;
  }

  llvm::InitializeNativeTarget();
  const llvm::Triple triple(llvm::sys::getProcessTriple());
  std::string error;
  const std::unique_ptr<llvm::TargetMachine> machine(
      llvm::TargetRegistry::lookupTarget(triple, error)
          ->createTargetMachine(triple, llvm::sys::getHostCPUName(), "", {}, std::nullopt));
  module->setTargetTriple(triple);
  module->setDataLayout(machine->createDataLayout());

  llvm::PassInstrumentationCallbacks instrumentation;
  llvm::PassBuilder builder(machine.get(), {}, std::nullopt, &instrumentation);

  const auto loops = std::make_shared<vplan::ReportCollector>();
  const auto vectorizer = vplan::Vectorizer::Create({.observers = {loops}});
  if (!vectorizer.ok()) return 1;
  vectorizer->AddTo(builder);

  llvm::LoopAnalysisManager loop_analyses;
  llvm::FunctionAnalysisManager function_analyses;
  llvm::CGSCCAnalysisManager cgscc_analyses;
  llvm::ModuleAnalysisManager module_analyses;
  builder.registerLoopAnalyses(loop_analyses);
  builder.registerFunctionAnalyses(function_analyses);
  builder.registerCGSCCAnalyses(cgscc_analyses);
  builder.registerModuleAnalyses(module_analyses);
  builder.crossRegisterProxies(loop_analyses, function_analyses, cgscc_analyses, module_analyses);
  builder.buildPerModuleDefaultPipeline(llvm::OptimizationLevel::O3).run(*module, module_analyses);

  for (const vplan::LoopReport& loop : loops->reports) {
    llvm::outs() << loop.position.function << ": " << loop.Describe() << '\n';
  }
}
