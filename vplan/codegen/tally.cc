#include "vplan/codegen/tally.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

namespace vplan {
namespace {

using llvm::Value;

constexpr int kStandardError = 2;
constexpr int kLastPriority = 65535;

std::string PositionOf(const VPlan& plan) {
  const auto loops = LoopsIn(plan.root());
  const Origin origin = loops.empty() ? Origin() : loops.front()->loop().origin;
  if (origin.line == 0 || plan.info().file.empty()) return llvm::demangle(plan.info().function);
  return llvm::formatv("{0}:{1}:{2}", plan.info().file, origin.line, origin.column);
}

}  // namespace

Tally::Tally(const VPlan& plan, llvm::Module& module)
    : module_(module), position_(PositionOf(plan)), runs_(NewCounter()) {}

void Tally::CountIterations(llvm::StringRef section, Value* count, llvm::IRBuilderBase& builder) {
  Count(iterations_, section, count, builder);
}

void Tally::CountGuard(llvm::StringRef why, Value* holds, llvm::IRBuilderBase& builder) {
  Count(failures_, why, builder.CreateZExt(builder.CreateNot(holds), builder.getInt64Ty()),
        builder);
}

void Tally::Finish() {
  llvm::LLVMContext& context = module_.getContext();
  llvm::IRBuilder<> builder(context);
  auto* report = llvm::Function::createWithDefaultAttr(
      llvm::FunctionType::get(builder.getVoidTy(), false), llvm::Function::InternalLinkage, 0,
      "vplan.report", &module_);
  builder.SetInsertPoint(llvm::BasicBlock::Create(context, "", report));
  const llvm::FunctionCallee print = module_.getOrInsertFunction(
      "dprintf", llvm::FunctionType::get(builder.getInt32Ty(),
                                         {builder.getInt32Ty(), builder.getPtrTy()}, true));
  auto read = [&](llvm::GlobalVariable* counter) {
    return builder.CreateLoad(builder.getInt64Ty(), counter);
  };
  auto print_unless_zero = [&](llvm::GlobalVariable* counter, const std::string& format,
                               llvm::ArrayRef<Value*> rest) {
    auto* line = llvm::BasicBlock::Create(context, "", report);
    auto* next = llvm::BasicBlock::Create(context, "", report);
    llvm::SmallVector<Value*> arguments = {
        builder.getInt32(kStandardError),
        builder.CreateGlobalString("vplan: %s: %llu " + format + "\n"),
        builder.CreateGlobalString(position_), read(counter)};
    builder.CreateCondBr(builder.CreateIsNull(arguments.back()), next, line);
    builder.SetInsertPoint(line);
    llvm::append_range(arguments, rest);
    builder.CreateCall(print, arguments);
    builder.CreateBr(next);
    builder.SetInsertPoint(next);
  };

  std::vector<std::string> sections;
  llvm::SmallVector<Value*> counts;
  for (const auto& [section, counter] : iterations_) {
    sections.push_back(section + " %llu");
    counts.push_back(read(counter));
  }
  print_unless_zero(runs_, "runs; iterations: " + llvm::join(sections, ", "), counts);
  for (const auto& [why, counter] : failures_)
    print_unless_zero(counter, "times false: %s", builder.CreateGlobalString(why));
  builder.CreateRetVoid();
  llvm::appendToGlobalDtors(module_, report, kLastPriority);
}

llvm::GlobalVariable* Tally::NewCounter() {
  llvm::Constant* zero = llvm::ConstantInt::get(llvm::Type::getInt64Ty(module_.getContext()), 0);
  return new llvm::GlobalVariable(module_, zero->getType(), false,
                                  llvm::GlobalValue::InternalLinkage, zero, "vplan.count");
}

void Tally::Count(Counters& counters, llvm::StringRef name, Value* amount,
                  llvm::IRBuilderBase& builder) {
  llvm::GlobalVariable*& counter = counters[name.str()];
  if (!counter) counter = NewCounter();
  Add(counter, amount, builder);
}

// The accesses are atomic, so that they are no data race.
void Tally::Add(llvm::GlobalVariable* counter, Value* amount, llvm::IRBuilderBase& builder) {
  llvm::LoadInst* old = builder.CreateLoad(builder.getInt64Ty(), counter, /*isVolatile=*/true);
  old->setAtomic(llvm::AtomicOrdering::Monotonic);
  builder.CreateStore(builder.CreateAdd(old, amount), counter, /*isVolatile=*/true)
      ->setAtomic(llvm::AtomicOrdering::Monotonic);
}

}  // namespace vplan
