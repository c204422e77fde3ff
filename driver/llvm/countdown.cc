#include "driver/llvm/countdown.h"

#include "driver/measure/runtime.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

namespace vplan {
namespace {

using llvm::BasicBlock;
using llvm::cast;
using llvm::Value;

constexpr char kMark[] = "vplan.event";
constexpr char kSampler[] = "vplan.sample";

// All the files of a program or of a library share it.
template <typename Object>
Object* Share(Object* object, llvm::Module& module) {
  object->setLinkage(llvm::GlobalValue::LinkOnceODRLinkage);
  object->setVisibility(llvm::GlobalValue::HiddenVisibility);
  if (module.getTargetTriple().supportsCOMDAT())
    object->setComdat(module.getOrInsertComdat(object->getName()));
  return object;
}

llvm::GlobalVariable* Variable(llvm::Module& module, llvm::StringRef name, llvm::Type* type) {
  if (llvm::GlobalVariable* known = module.getNamedGlobal(name)) return known;
  return Share(new llvm::GlobalVariable(module, type, false, llvm::GlobalValue::ExternalLinkage,
                                        llvm::Constant::getNullValue(type), name),
               module);
}

// The address of this thread's `vplan_countdown`, and so of its first field.
Value* Countdown(llvm::Module& module, llvm::IRBuilderBase& builder) {
  llvm::GlobalVariable* countdown = Variable(
      module, "vplan.countdown",
      llvm::ArrayType::get(builder.getInt64Ty(), sizeof(vplan_countdown) / sizeof(int64_t)));
  countdown->setThreadLocalMode(llvm::GlobalValue::InitialExecTLSModel);
  return builder.CreateThreadLocalAddress(countdown);
}

// It finds the runtime by name, so no link needs a library more.
llvm::Function* Sampler(llvm::Module& module) {
  if (llvm::Function* known = module.getFunction(kSampler)) return known;
  llvm::IRBuilder<> builder(module.getContext());
  llvm::Type* number = builder.getInt64Ty();
  llvm::Type* pointer = builder.getPtrTy();
  llvm::Function* sampler =
      Share(llvm::Function::createWithDefaultAttr(
                llvm::FunctionType::get(builder.getVoidTy(), {number, number}, false),
                llvm::GlobalValue::ExternalLinkage, 0, kSampler, &module),
            module);
  for (const auto kind :
       {llvm::Attribute::Cold, llvm::Attribute::NoInline, llvm::Attribute::NoUnwind})
    sampler->addFnAttr(kind);
  if (module.getTargetTriple().isX86() || module.getTargetTriple().isAArch64())
    sampler->setCallingConv(llvm::CallingConv::PreserveMost);

  auto block = [&] { return BasicBlock::Create(module.getContext(), "", sampler); };
  BasicBlock* entry = block();
  BasicBlock* search = block();
  BasicBlock* count = block();
  BasicBlock* absent = block();
  llvm::GlobalVariable* cache = Variable(module, "vplan.runtime", pointer);
  builder.SetInsertPoint(entry);
  Value* countdown = Countdown(module, builder);
  llvm::LoadInst* known = builder.CreateLoad(pointer, cache);
  known->setAtomic(llvm::AtomicOrdering::Monotonic);
  builder.CreateCondBr(builder.CreateIsNull(known), search, count);

  builder.SetInsertPoint(search);
  Value* found = builder.CreateCall(
      module.getOrInsertFunction("dlsym", pointer, pointer, pointer),
      {llvm::Constant::getNullValue(pointer), builder.CreateGlobalString("vplan_count")});
  builder.CreateStore(found, cache)->setAtomic(llvm::AtomicOrdering::Monotonic);
  builder.CreateCondBr(builder.CreateIsNull(found), absent, count);

  builder.SetInsertPoint(count);
  llvm::PHINode* runtime = builder.CreatePHI(pointer, 2);
  runtime->addIncoming(known, entry);
  runtime->addIncoming(found, search);
  builder.CreateCall(llvm::FunctionType::get(builder.getVoidTy(), {number, number, pointer}, false),
                     runtime, {sampler->getArg(0), sampler->getArg(1), countdown});
  builder.CreateRetVoid();

  builder.SetInsertPoint(absent);
  builder.CreateStore(builder.getInt64(INT64_MAX), countdown);
  builder.CreateRetVoid();
  return sampler;
}

void EmitEvent(llvm::CallInst& mark) {
  llvm::Module& module = *mark.getModule();
  llvm::MDNode* unlikely = llvm::MDBuilder(module.getContext()).createUnlikelyBranchWeights();
  llvm::IRBuilder<> builder(&mark);
  auto enter_if = [&](Value* condition) {
    builder.SetInsertPoint(
        llvm::SplitBlockAndInsertIfThen(condition, builder.GetInsertPoint(), false, unlikely));
  };
  if (mark.getArgOperand(2) != builder.getTrue()) enter_if(mark.getArgOperand(2));
  Value* amount = builder.CreateFreeze(mark.getArgOperand(1));
  Value* countdown = Countdown(module, builder);
  Value* left = builder.CreateSub(builder.CreateLoad(builder.getInt64Ty(), countdown),
                                  builder.CreateAdd(amount, builder.getInt64(VPLAN_EVENT_WEIGHT)));
  builder.CreateStore(left, countdown);
  enter_if(builder.CreateIsNeg(left));
  llvm::Function* sampler = Sampler(module);
  builder.CreateCall(sampler, {mark.getArgOperand(0), amount})
      ->setCallingConv(sampler->getCallingConv());
  mark.eraseFromParent();
}

}  // namespace

void MarkEvent(uint64_t site, Value* amount, Value* condition, llvm::IRBuilderBase& builder) {
  const llvm::FunctionCallee mark = builder.GetInsertBlock()->getModule()->getOrInsertFunction(
      kMark, builder.getVoidTy(), builder.getInt64Ty(), builder.getInt64Ty(), builder.getInt1Ty());
  builder.CreateCall(mark, {builder.getInt64(site), amount, condition})->setDoesNotThrow();
}

void EmitEvents(llvm::Function& function) {
  llvm::Function* mark = function.getParent()->getFunction(kMark);
  if (!mark) return;
  for (llvm::User* user : llvm::make_early_inc_range(mark->users()))
    EmitEvent(*cast<llvm::CallInst>(user));
  mark->eraseFromParent();
  function.setMemoryEffects(llvm::MemoryEffects::unknown());
}

}  // namespace vplan
