#include "llvm/IR/Module.h"
#include "vplan/codegen/blocks.h"
#include "vplan/codegen/codegen.h"

namespace vplan {
namespace {

using llvm::Value;

class FunctionHost final : public Host {
 public:
  FunctionHost(llvm::ArrayRef<const LiveIn*> inputs, llvm::Function& function)
      : live_outs_(function.getArg(inputs.size())) {
    for (const auto [input, argument] : llvm::zip(inputs, function.args())) {
      argument.setName(llvm::StringRef(input->name).substr(1));
      arguments_[input] = &argument;
    }
    live_outs_->setName("live_outs");
  }

  Value* Resolve(const LiveIn& live_in) override { return arguments_.at(&live_in); }
  const llvm::Instruction* SourceOf(const Origin& origin) const override { return nullptr; }

  void Leave(int64_t exit, llvm::ArrayRef<Value*> live_outs,
             llvm::IRBuilderBase& builder) override {
    for (const auto [index, value] : llvm::enumerate(live_outs)) {
      Value* slot =
          builder.CreateConstGEP1_64(builder.getInt8Ty(), live_outs_, kLiveOutBytes * index);
      builder.CreateAlignedStore(value, slot, llvm::Align(8));
    }
    builder.CreateRet(builder.getInt32(exit));
  }

  bool HasRemainder() const override { return false; }
  void EnterRemainder(const VPRegionBlock& loop, llvm::ArrayRef<Value*> starts,
                      llvm::IRBuilderBase& builder) override {
    llvm_unreachable("a new function has no remainder to reuse");
  }

 private:
  Value* live_outs_;
  llvm::DenseMap<const LiveIn*, Value*> arguments_;
};

}  // namespace

llvm::Function* EmitFunction(const VPlan& plan, llvm::Module& module, llvm::StringRef name,
                             const EmitOptions& options) {
  llvm::LLVMContext& context = plan.context();
  const PlanInfo& info = plan.info();
  if (module.getTargetTriple().empty()) module.setTargetTriple(llvm::Triple(info.triple));

  const std::vector<const LiveIn*> inputs = plan.Inputs();
  llvm::SmallVector<llvm::Type*> parameters;
  for (const LiveIn* input : inputs) parameters.push_back(input->type);
  parameters.push_back(llvm::PointerType::getUnqual(context));
  llvm::Function* function = llvm::Function::Create(
      llvm::FunctionType::get(llvm::Type::getInt32Ty(context), parameters, false),
      llvm::GlobalValue::ExternalLinkage, name, module);
  function->setDoesNotThrow();
  if (!info.cpu.empty()) function->addFnAttr("target-cpu", info.cpu);
  if (!info.features.empty()) function->addFnAttr("target-features", info.features);

  FunctionHost host(inputs, *function);
  Emitter emitter(plan, host, llvm::BasicBlock::Create(context, plan.entry()->name(), function),
                  options.portable);
  EmitBlocks(emitter);
  return function;
}

}  // namespace vplan
