#include "driver/llvm/pass_builder.h"

#include <map>

#include "driver/common/errors.h"
#include "driver/common/function_names.h"
#include "driver/dispatch/retarget.h"
#include "driver/dispatch/simd_variants.h"
#include "driver/llvm/expected_counts.h"
#include "driver/llvm/machine.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Target/TargetMachine.h"

namespace vplan {
namespace {

llvm::OptimizationLevel LevelOf(char level) {
  switch (level) {
    case '1':
      return llvm::OptimizationLevel::O1;
    case '2':
      return llvm::OptimizationLevel::O2;
    case 's':
      return llvm::OptimizationLevel::Os;
    case 'z':
      return llvm::OptimizationLevel::Oz;
    default:
      return llvm::OptimizationLevel::O3;
  }
}

llvm::VectorLibrary LibraryOf(llvm::StringRef name) {
  return llvm::StringSwitch<llvm::VectorLibrary>(name)
      .Case("Accelerate", llvm::VectorLibrary::Accelerate)
      .Case("AMDLIBM", llvm::VectorLibrary::AMDLIBM)
      .Case("ArmPL", llvm::VectorLibrary::ArmPL)
      .Case("Darwin_libsystem_m", llvm::VectorLibrary::DarwinLibSystemM)
      .Case("libmvec", llvm::VectorLibrary::LIBMVEC)
      .Case("MASSV", llvm::VectorLibrary::MASSV)
      .Case("SLEEF", llvm::VectorLibrary::SLEEFGNUABI)
      .Case("SVML", llvm::VectorLibrary::SVML)
      .Default(llvm::VectorLibrary::NoLibrary);
}

// A pass builder with its analyses.
struct Managers {
  Managers(llvm::TargetMachine& machine, const llvm::PipelineTuningOptions& pipeline_flags,
           llvm::VectorLibrary library)
      : builder(&machine, pipeline_flags, std::nullopt, &instrumentation) {
    functions.registerPass([&] {
      return llvm::TargetLibraryAnalysis(
          llvm::TargetLibraryInfoImpl(machine.getTargetTriple(), library));
    });
    builder.registerModuleAnalyses(modules);
    builder.registerCGSCCAnalyses(components);
    builder.registerFunctionAnalyses(functions);
    builder.registerLoopAnalyses(loops);
    builder.crossRegisterProxies(loops, functions, components, modules);
    instrumentation.registerShouldRunOptionalPassCallback([](llvm::StringRef, llvm::Any unit) {
      const auto* function = llvm::any_cast<const llvm::Function*>(&unit);
      return !function || !(*function)->hasOptNone();
    });
  }

  llvm::PassInstrumentationCallbacks instrumentation;
  llvm::PassBuilder builder;
  llvm::LoopAnalysisManager loops;
  llvm::FunctionAnalysisManager functions;
  llvm::CGSCCAnalysisManager components;
  llvm::ModuleAnalysisManager modules;
};

}  // namespace

// It runs copies of the chosen vectorizers, so that pipelines may run on threads of their own.
class ChosenVectorizer : public llvm::PassInfoMixin<ChosenVectorizer> {
 public:
  explicit ChosenVectorizer(ChooseVectorizer choose) : choose_(std::move(choose)) {}

  llvm::PreservedAnalyses run(llvm::Function& function, llvm::FunctionAnalysisManager& analyses) {
    const Vectorizer& chosen = choose_(function);
    Vectorizer& copy = copies_.try_emplace(&chosen, chosen).first->second;
    copy.before_link_ = before_link_;
    copy.fences_later_ = true;
    return copy.run(function, analyses);
  }
  static llvm::StringRef name() { return Vectorizer::name(); }

  void set_before_link(bool before_link) { before_link_ = before_link; }

  const Options& OptionsOf(const llvm::Function& function) const {
    return choose_(function).setup_.options;
  }

  // Whether LLVM's pass of this name is still to run on `function`.
  bool Allows(llvm::StringRef pass, const llvm::Function& function) const {
    // No pipeline_flags option keeps LLVM's pass from the loops that have a pragma.
    if (pass == "LoopVectorizePass") {
      const Vectorizer& chosen = choose_(function);
      return chosen.setup_.options.off || chosen.KeepsLlvmVectorizer(function);
    }
    // It would warn of the pragmas in the functions that we were told to skip.
    if (pass == "WarnMissedTransformationsPass") {
      return NamesFunction(choose_(function).setup_.options.function, function.getName());
    }
    return true;
  }

 private:
  ChooseVectorizer choose_;
  std::map<const Vectorizer*, Vectorizer> copies_;
  bool before_link_ = false;
};

void AddVectorizers(llvm::PassBuilder& builder, ChooseVectorizer choose) {
  struct State {
    ChosenVectorizer pass;
    bool added = false;
  };
  const auto state = std::make_shared<State>(ChosenVectorizer(std::move(choose)));

  builder.registerPipelineStartEPCallback(
      [](llvm::ModulePassManager& passes, llvm::OptimizationLevel level) {
        if (level != llvm::OptimizationLevel::O0) passes.addPass(KeepExpectedCounts());
      });
  builder.registerOptimizerEarlyEPCallback(
      [state](llvm::ModulePassManager&, llvm::OptimizationLevel, llvm::ThinOrFullLTOPhase phase) {
        state->pass.set_before_link(phase == llvm::ThinOrFullLTOPhase::FullLTOPreLink);
      });
  AddSimdVariants(builder, [state](const llvm::Function& function) -> const Options& {
    return state->pass.OptionsOf(function);
  });
  builder.registerVectorizerEndEPCallback(
      [](llvm::FunctionPassManager& passes, llvm::OptimizationLevel) {
        passes.addPass(FenceProducts());
      });
  // This hook also serves ThinLTO and full LTO.
  builder.registerVectorizerStartEPCallback(
      [state](llvm::FunctionPassManager& passes, llvm::OptimizationLevel level) {
        if (level == llvm::OptimizationLevel::O0) return;
        passes.addPass(ChosenVectorizer(state->pass));
        state->pass.set_before_link(false);
        state->added = true;
      });

  llvm::PassInstrumentationCallbacks* instrumentation = builder.getPassInstrumentationCallbacks();
  if (!instrumentation) return;
  instrumentation->registerShouldRunOptionalPassCallback(
      [state](llvm::StringRef pass, llvm::Any unit) {
        const auto* function = llvm::any_cast<const llvm::Function*>(&unit);
        return !state->added || !function || state->pass.Allows(pass, **function);
      });
}

void Vectorizer::AddTo(llvm::PassBuilder& builder) const {
  if (setup_.options.off) return;
  AddVectorizers(builder,
                 [only = std::make_shared<Vectorizer>(*this)](
                     const llvm::Function&) -> const Vectorizer& { return *only; });
}

absl::StatusOr<std::vector<LoopReport>> Vectorizer::Run(llvm::Function& function,
                                                        llvm::TargetMachine& machine) const {
  if (!function.getParent()) return BadInput("the function is in no module");
  return RunOn(*function.getParent(), &function, machine);
}

absl::StatusOr<std::vector<LoopReport>> Vectorizer::Run(llvm::Module& module,
                                                        llvm::TargetMachine& machine) const {
  return RunOn(module, llvm::to_vector(llvm::make_pointer_range(module)), machine);
}

absl::StatusOr<std::vector<LoopReport>> Vectorizer::RunOn(llvm::Module& module,
                                                          llvm::ArrayRef<llvm::Function*> functions,
                                                          llvm::TargetMachine& machine) const {
  const llvm::Triple& triple = module.getTargetTriple();
  if (!triple.empty() && triple.getArch() != machine.getTargetTriple().getArch()) {
    return BadInput("the module is for " + triple.str() + ", but the machine for " +
                    machine.getTargetTriple().str());
  }
  for (const llvm::Function* function : functions) {
    if (function->isMaterializable()) return BadInput("the module is not fully loaded");
    std::string problems;
    llvm::raw_string_ostream stream(problems);
    if (llvm::verifyFunction(*function, &stream)) {
      return BadInput("invalid IR in '" + function->getName() +
                      "': " + llvm::StringRef(problems).rtrim());
    }
  }

  const auto collector = std::make_shared<ReportCollector>();
  Vectorizer pass = *this;
  pass.sources_.reset();
  pass.setup_.observers.push_back(collector);
  Managers managers(machine, {}, machine.Options.VecLib);
  CompleteTarget(module, machine);
  for (llvm::Function* function : functions) {
    CompleteTarget(*function, machine);
    pass.run(*function, managers.functions);
    managers.functions.clear(*function, function->getName());
  }
  return std::move(collector->reports);
}

void OptimizeModule(llvm::Module& module, llvm::TargetMachine& machine,
                    const PipelineFlags& pipeline_flags, const Vectorizer& vectorizer) {
  if (pipeline_flags.level == '0') return;
  llvm::PipelineTuningOptions options;
  options.LoopUnrolling = options.LoopInterleaving = pipeline_flags.unroll;
  options.SLPVectorization = pipeline_flags.slp;
  Managers managers(machine, options, LibraryOf(pipeline_flags.vector_library));
  llvm::ModulePassManager passes;
  if (pipeline_flags.level) {
    vectorizer.AddTo(managers.builder);
    passes = managers.builder.buildPerModuleDefaultPipeline(LevelOf(*pipeline_flags.level));
  } else {
    passes.addPass(llvm::createModuleToFunctionPassAdaptor(Vectorizer(vectorizer)));
  }
  passes.run(module, managers.modules);
}

}  // namespace vplan
