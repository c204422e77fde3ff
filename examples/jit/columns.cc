// Compiles an expression over the columns a, b and c of a table, vectorizes it and runs it.
// The expression is in postfix form: "ab*c+" is a * b + c.

#include <llvm/ExecutionEngine/Orc/LLJIT.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/Support/Format.h>
#include <llvm/Support/TargetSelect.h>
#include <vplan/vplan.h>

#include <numeric>
#include <vector>

namespace {

using Query = void(const double* a, const double* b, const double* c, double* result, size_t rows);

// Null if the expression is malformed.
llvm::Value* Evaluate(llvm::StringRef expression, llvm::Value* row, llvm::IRBuilder<>& ir) {
  llvm::SmallVector<llvm::Value*> stack;
  for (const char token : expression) {
    if (token >= 'a' && token <= 'c') {
      llvm::Value* column = ir.GetInsertBlock()->getParent()->getArg(token - 'a');
      stack.push_back(
          ir.CreateLoad(ir.getDoubleTy(), ir.CreateInBoundsGEP(ir.getDoubleTy(), column, row)));
      continue;
    }
    constexpr llvm::Instruction::BinaryOps kOpcodes[] = {
        llvm::Instruction::FAdd, llvm::Instruction::FSub, llvm::Instruction::FMul,
        llvm::Instruction::FDiv};
    const size_t index = llvm::StringRef("+-*/").find(token);
    if (index == llvm::StringRef::npos || stack.size() < 2) return nullptr;
    llvm::Value* right = stack.pop_back_val();
    stack.back() = ir.CreateBinOp(kOpcodes[index], stack.back(), right);
  }
  return stack.size() == 1 ? stack.back() : nullptr;
}

// A plain scalar loop, for one row or more.
llvm::Function* BuildQuery(llvm::StringRef expression, llvm::Module& module) {
  llvm::IRBuilder<> ir(module.getContext());
  llvm::Type* column = ir.getPtrTy();
  auto* type = llvm::FunctionType::get(ir.getVoidTy(),
                                       {column, column, column, column, ir.getInt64Ty()}, false);
  auto* query = llvm::Function::Create(type, llvm::Function::ExternalLinkage, "query", module);
  auto* entry = llvm::BasicBlock::Create(module.getContext(), "entry", query);
  auto* loop = llvm::BasicBlock::Create(module.getContext(), "loop", query);
  auto* exit = llvm::BasicBlock::Create(module.getContext(), "exit", query);

  ir.SetInsertPoint(entry);
  ir.CreateBr(loop);
  ir.SetInsertPoint(loop);
  llvm::PHINode* row = ir.CreatePHI(ir.getInt64Ty(), 2);
  llvm::Value* value = Evaluate(expression, row, ir);
  if (!value) return nullptr;
  ir.CreateStore(value, ir.CreateInBoundsGEP(ir.getDoubleTy(), query->getArg(3), row));
  llvm::Value* next = ir.CreateNUWAdd(row, ir.getInt64(1));
  row->addIncoming(ir.getInt64(0), entry);
  row->addIncoming(next, loop);
  ir.CreateCondBr(ir.CreateICmpEQ(next, query->getArg(4)), exit, loop);
  ir.SetInsertPoint(exit);
  ir.CreateRetVoid();
  return query;
}

}  // namespace

int main(int argc, char** argv) {
  const llvm::ExitOnError check;
  llvm::InitializeNativeTarget();
  llvm::InitializeNativeTargetAsmPrinter();
  auto host = check(llvm::orc::JITTargetMachineBuilder::detectHost());
  const auto machine = check(host.createTargetMachine());

  auto context = std::make_unique<llvm::LLVMContext>();
  auto module = std::make_unique<llvm::Module>("columns", *context);
  llvm::Function* query = BuildQuery(argc > 1 ? argv[1] : "ab*c+", *module);
  if (!query) {
    llvm::errs() << "expected a postfix expression of a, b, c, +, -, * and /\n";
    return 1;
  }

  const auto loops = vplan::Vectorizer::Create()->Run(*query, *machine);
  if (!loops.ok()) {
    llvm::errs() << loops.status().ToString() << '\n';
    return 1;
  }
  llvm::outs() << loops->front().Describe() << '\n';

  const auto jit = check(llvm::orc::LLJITBuilder().setJITTargetMachineBuilder(host).create());
  check(jit->addIRModule({std::move(module), std::move(context)}));
  constexpr size_t kRows = 1001;
  std::vector<double> a(kRows), b(kRows, 2), c(kRows, 1), result(kRows);
  std::iota(a.begin(), a.end(), 0);
  check(jit->lookup("query")).toPtr<Query>()(a.data(), b.data(), c.data(), result.data(), kRows);
  llvm::outs() << llvm::format("total %.1f\n", std::accumulate(result.begin(), result.end(), 0.0));
}
