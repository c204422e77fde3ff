#include "driver/dispatch/excerpt.h"

#include "driver/dispatch/retarget.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/Transforms/Utils/Cloning.h"

namespace vplan {
namespace {

// The copy has the function's signature, so the call is a jump.
class FunctionExcerpt final : public Excerpt {
 public:
  explicit FunctionExcerpt(llvm::Function& function) : function_(function) {}

  llvm::Function* Copy(const llvm::Twine& suffix) override {
    llvm::ValueToValueMapTy copies;
    llvm::Function* copy = llvm::CloneFunction(&function_, copies);
    copy->setName(function_.getName() + suffix);
    copy->setLinkage(llvm::Function::InternalLinkage);
    copy->setComdat(nullptr);
    copy->setAttributes(copy->getAttributes().removeFnAttributes(copy->getContext()));
    InheritAttributes(*copy, function_);
    copy->eraseMetadataIf([](unsigned kind, llvm::MDNode*) {
      return kind != llvm::LLVMContext::MD_dbg && kind != llvm::LLVMContext::MD_prof;
    });
    return copy;
  }

  unsigned CallCost() const override { return 4; }

  llvm::BranchInst* AddEntrance() override {
    llvm::BasicBlock& body = function_.getEntryBlock();
    const auto variables =
        llvm::filter_to_vector(llvm::make_pointer_range(body), [](llvm::Instruction* instruction) {
          const auto* variable = dyn_cast<llvm::AllocaInst>(instruction);
          return variable && variable->isStaticAlloca();
        });
    llvm::IRBuilder<> builder(
        llvm::BasicBlock::Create(body.getContext(), "vplan.dispatch", &function_, &body));
    if (llvm::DISubprogram* scope = function_.getSubprogram()) {
      builder.SetCurrentDebugLocation(
          llvm::DILocation::get(body.getContext(), scope->getScopeLine(), 0, scope));
    }
    llvm::BranchInst* entrance = builder.CreateBr(&body);
    for (llvm::Instruction* variable : variables) variable->moveBefore(entrance->getIterator());
    return entrance;
  }

  void EmitCall(llvm::Function& copy, llvm::IRBuilderBase& builder) override {
    llvm::CallInst* call = builder.CreateCall(
        &copy, llvm::to_vector_of<llvm::Value*>(llvm::make_pointer_range(function_.args())));
    call->setCallingConv(copy.getCallingConv());
    call->setAttributes(copy.getAttributes().removeFnAttributes(copy.getContext()));
    call->setTailCall();
    builder.CreateRet(call->getType()->isVoidTy() ? nullptr : call);
  }

 private:
  llvm::Function& function_;
};

}  // namespace

std::optional<Refusal> WhyNoExcerpt(const llvm::Function& function) {
  auto is_plain = [](const llvm::Argument& argument) {
    return IsPassedAlike(argument.getType()) && !argument.hasPassPointeeByValueCopyAttr() &&
           !argument.hasNestAttr();
  };
  if (function.isVarArg() || function.hasPrefixData() || function.hasPrologueData() ||
      !IsPassedAlike(function.getReturnType()) || !llvm::all_of(function.args(), is_plain))
    return Refusal{"its function's arguments cannot be handed on"};
  return std::nullopt;
}

std::unique_ptr<Excerpt> WholeFunction(llvm::Function& function) {
  return std::make_unique<FunctionExcerpt>(function);
}

void Discard(llvm::Function& copy, llvm::FunctionAnalysisManager& analyses) {
  analyses.clear(copy, copy.getName());
  copy.eraseFromParent();
}

}  // namespace vplan
