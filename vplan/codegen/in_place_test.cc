#include <gtest/gtest.h>

#include "llvm/AsmParser/Parser.h"
#include "llvm/ExecutionEngine/Orc/LLJIT.h"
#include "llvm/IR/ValueSymbolTable.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/TargetSelect.h"
#include "vplan/codegen/codegen.h"
#include "vplan/frontend/frontend.h"
#include "vplan/ir/builder.h"

namespace vplan {
namespace {

// The second loop starts where the first one stopped, and ends at a multiple of the outer counter,
// for which the IR has no phi.
constexpr char kTwoLoopsInAThird[] = R"(
  define i64 @f(i64 %n, i64 %step) {
  entry:
    br label %outer
  outer:
    %row = phi i64 [0, %entry], [%row.next, %latch]
    %total = phi i64 [0, %entry], [%sum.last, %latch]
    %limit = mul i64 %row, %step
    br label %first
  first:
    %i = phi i64 [1, %outer], [%i.next, %first]
    %i.next = mul i64 %i, -2
    %found = icmp slt i64 %i.next, -3
    br i1 %found, label %between, label %first
  between:
    %start = phi i64 [%i.next, %first]
    br label %second
  second:
    %j = phi i64 [%start, %between], [%j.next, %second]
    %sum = phi i64 [%total, %between], [%sum.next, %second]
    %sum.next = add i64 %sum, %j
    %j.next = add i64 %j, 1
    %done = icmp eq i64 %j.next, %limit
    br i1 %done, label %latch, label %second
  latch:
    %sum.last = phi i64 [%sum.next, %second]
    %row.next = add i64 %row, 1
    %last = icmp eq i64 %row.next, %n
    br i1 %last, label %exit, label %outer
  exit:
    %result = phi i64 [%sum.last, %latch]
    ret i64 %result
  })";

// Makes the loop end by its `counted` fact alone.
void TrustTheCount(VPlan& plan) {
  for (VPRecipe* recipe : RecipesIn(plan.root())) {
    if (auto* counted = dyn_cast<VPCountedRecipe>(recipe)) {
      VPValue* iteration = counted->parent()->EnclosingLoop()->canonical_iv();
      counted->ReplaceWith(
          VPBuilder::Before(counted).Compare(Predicate::kEq, iteration, counted->count()));
    }
  }
}

TEST(InPlaceTest, ReplacesNeighbouringLoopsWithNoAnalysisInBetween) {
  auto context = std::make_unique<llvm::LLVMContext>();
  llvm::SMDiagnostic error;
  std::unique_ptr<llvm::Module> module =
      llvm::parseAssemblyString(kTwoLoopsInAThird, error, *context);
  llvm::Function& function = *module->getFunction("f");
  {
    llvm::PassBuilder builder;
    llvm::ModuleAnalysisManager modules;
    llvm::FunctionAnalysisManager analyses;
    builder.registerFunctionAnalyses(analyses);
    analyses.registerPass([&] { return llvm::ModuleAnalysisManagerFunctionProxy(modules); });
    std::vector<ImportedLoop> loops;
    for (llvm::Loop* loop : **analyses.getResult<llvm::LoopAnalysis>(function).begin()) {
      loops.push_back(std::get<ImportedLoop>(ImportLoop(*loop, analyses)));
      TrustTheCount(*loops.back().plan);
    }
    analyses.clear();
    for (const ImportedLoop& loop : loops) EmitInPlace(*loop.plan, loop.source);
  }
  ASSERT_FALSE(llvm::verifyFunction(function, &llvm::errs()));
  EXPECT_EQ(function.getValueSymbolTable()->lookup("second"), nullptr);
  EXPECT_NE(function.getValueSymbolTable()->lookup("iteration"), nullptr);

  llvm::InitializeNativeTarget();
  llvm::InitializeNativeTargetAsmPrinter();
  auto jit = llvm::cantFail(llvm::orc::LLJITBuilder().create());
  llvm::cantFail(jit->addIRModule({std::move(module), std::move(context)}));
  auto* run = llvm::cantFail(jit->lookup("f")).toPtr<int64_t(int64_t, int64_t)>();
  // The sums from -8 up to 0, 5 and 10, each exclusive.
  EXPECT_EQ(run(3, 5), -36 - 26 + 9);
}

}  // namespace
}  // namespace vplan
