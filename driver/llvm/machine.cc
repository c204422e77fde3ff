#include "driver/llvm/machine.h"

#include "driver/common/errors.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/Module.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/TargetParser/Host.h"
#include "vplan/target/fake_target.h"
#include "vplan/target/llvm_target.h"

namespace vplan {
namespace {

void RegisterTargets() {
  [[maybe_unused]] static const bool kRegistered = [] {
    llvm::InitializeAllTargetInfos();
    llvm::InitializeAllTargets();
    llvm::InitializeAllTargetMCs();
    llvm::InitializeAllAsmPrinters();
    llvm::InitializeAllAsmParsers();
    return true;
  }();
}

// TargetTransformInfo describes a function, so this keeps an empty one.
class PlanTarget final : public Target {
 public:
  PlanTarget(std::unique_ptr<llvm::TargetMachine> machine, const PlanInfo& info,
             llvm::LLVMContext& context)
      : machine_(std::move(machine)),
        module_("target", context),
        tti_(machine_->getTargetTransformInfo(DeclareFunction(info))),
        target_(MakeLlvmTarget(tti_, info)) {}

  const Machine& machine() const override { return target_->machine(); }
  bool Supports(Feature feature, const VPType& type) const override {
    return target_->Supports(feature, type);
  }
  Price PriceOf(const VPRecipe& recipe) const override { return target_->PriceOf(recipe); }

 private:
  llvm::Function& DeclareFunction(const PlanInfo& info) {
    CompleteTarget(module_, *machine_);
    auto* type = llvm::FunctionType::get(llvm::Type::getVoidTy(module_.getContext()), false);
    auto* function = llvm::Function::Create(type, llvm::Function::ExternalLinkage, "f", module_);
    if (!info.features.empty()) function->addFnAttr("target-features", info.features);
    // As clang says of a function with no vector in its signature. Without it,
    // x86 ignores the width that the processor prefers.
    function->addFnAttr("min-legal-vector-width", "0");
    if (GainsFromWideVectors(info.cpu)) function->addFnAttr("prefer-vector-width", "512");
    return *function;
  }

  std::unique_ptr<llvm::TargetMachine> machine_;
  llvm::Module module_;
  llvm::TargetTransformInfo tti_;
  std::unique_ptr<Target> target_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<llvm::TargetMachine>> CreateMachine(llvm::StringRef triple_name,
                                                                   llvm::StringRef cpu) {
  RegisterTargets();
  const llvm::Triple triple(triple_name.empty() ? llvm::sys::getDefaultTargetTriple()
                                                : triple_name.str());
  std::string error;
  const llvm::Target* target = llvm::TargetRegistry::lookupTarget(triple, error);
  if (!target || !target->hasTargetMachine()) {
    return BadInput("unknown target '" + triple.str() + "'");
  }
  if (cpu == "native") cpu = llvm::sys::getHostCPUName();
  if (cpu.empty() && triple.isX86_64()) cpu = "x86-64";
  const std::unique_ptr<llvm::MCSubtargetInfo> subtarget(
      target->createMCSubtargetInfo(triple, "", ""));
  if (!cpu.empty() && !(subtarget && subtarget->isCPUStringValid(cpu))) {
    return BadInput("unknown processor '" + cpu + "' for " + triple.str());
  }
  llvm::TargetOptions options;
  options.MCOptions.AsmVerbose = true;
  return std::unique_ptr<llvm::TargetMachine>(
      target->createTargetMachine(triple, cpu, "", options, llvm::Reloc::PIC_, std::nullopt,
                                  llvm::CodeGenOptLevel::Aggressive));
}

void CompleteTarget(llvm::Module& module, const llvm::TargetMachine& machine) {
  if (module.getTargetTriple().empty()) module.setTargetTriple(machine.getTargetTriple());
  if (module.getDataLayoutStr().empty()) module.setDataLayout(machine.createDataLayout());
}

void CompleteTarget(llvm::Function& function, const llvm::TargetMachine& machine) {
  auto complete = [&](llvm::StringRef key, llvm::StringRef value) {
    if (!value.empty() && !function.hasFnAttribute(key)) function.addFnAttr(key, value);
  };
  if (function.isDeclaration()) return;
  complete("target-cpu", machine.getTargetCPU());
  complete("target-features", machine.getTargetFeatureString());
}

absl::StatusOr<std::unique_ptr<Target>> CreatePlanTarget(const PlanInfo& info,
                                                         llvm::LLVMContext& context) {
  if (info.triple.empty()) return std::make_unique<FakeTarget>();
  auto machine = CreateMachine(info.triple, info.cpu);
  if (!machine.ok()) return machine.status();
  return std::make_unique<PlanTarget>(*std::move(machine), info, context);
}

absl::StatusOr<std::string> EmitAssembly(llvm::Module& module, llvm::TargetMachine& machine) {
  llvm::SmallString<0> text;
  llvm::raw_svector_ostream stream(text);
  {
    llvm::legacy::PassManager passes;
    if (machine.addPassesToEmitFile(passes, stream, nullptr, llvm::CodeGenFileType::AssemblyFile)) {
      return BadInput("LLVM cannot write assembly for " + machine.getTargetTriple().str());
    }
    passes.run(module);
  }
  return text.str().str();
}

}  // namespace vplan
