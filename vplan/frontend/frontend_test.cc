#include "vplan/frontend/frontend.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "absl/strings/str_replace.h"
#include "llvm/AsmParser/Parser.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Support/SourceMgr.h"
#include "vplan/interp/interpreter.h"
#include "vplan/text/printer.h"
#include "vplan/verifier/verifier.h"

namespace vplan {
namespace {

using testing::HasSubstr;
using testing::Not;

class FrontendTest : public testing::Test {
 protected:
  // Imports the loop of @f whose header is %loop.
  std::variant<ImportedLoop, Refusal> Try(const std::string& text, ImportOptions options = {}) {
    functions_ = std::make_unique<llvm::FunctionAnalysisManager>();
    llvm::SMDiagnostic error;
    module_ =
        llvm::parseAssemblyString("target triple = \"x86_64-linux-gnu\"\n" + text, error, context_);
    if (!module_ || llvm::verifyModule(*module_, &llvm::errs())) {
      error.print("test", llvm::errs());
      std::abort();
    }
    builder_.registerFunctionAnalyses(*functions_);
    functions_->registerPass([&] { return llvm::ModuleAnalysisManagerFunctionProxy(modules_); });
    const std::string before = Text();
    llvm::Function& function = *module_->getFunction("f");
    const auto loops = functions_->getResult<llvm::LoopAnalysis>(function).getLoopsInPreorder();
    loop_ = *llvm::find_if(loops, [](llvm::Loop* loop) { return loop->getName() == "loop"; });
    std::variant<ImportedLoop, Refusal> result = ImportLoop(*loop_, *functions_, options);
    EXPECT_EQ(Text(), before);
    return result;
  }

  std::string Import(const std::string& text, ImportOptions options = {}) {
    std::variant<ImportedLoop, Refusal> result = Try(text, options);
    if (const auto* refusal = std::get_if<Refusal>(&result)) return "refused: " + refusal->text;
    plan_ = std::move(std::get<ImportedLoop>(result).plan);
    if (const std::optional<VerifierError> error = Verify(*plan_)) ADD_FAILURE() << error->message;
    return PrintPlan(*plan_);
  }

  // A loop of %n iterations over %i.
  static std::string Counted(const std::string& body, const std::string& rest = "",
                             const std::string& options = "") {
    return absl::StrReplaceAll(R"(
      define void @f(ptr %a, ptr noalias %b, i64 %n, float %x) #0 {
      entry:
        br label %loop
      loop:
        %i = phi i64 [0, %entry], [%next, %loop]
        BODY
        %next = add nuw i64 %i, 1
        %done = icmp eq i64 %next, %n
        br i1 %done, label %exit, label %loop, !llvm.loop !0
      exit:
        ret void
      }
      !0 = distinct !{!0 OPTIONS}
      )",
                               {{"BODY", body}, {"OPTIONS", options}}) +
           rest;
  }

  // The operands of the plan's one `counted`, and the live-outs, for these inputs.
  struct Run final : RunObserver {
    void AfterRecipe(const VPRecipe& recipe, llvm::ArrayRef<const Lanes*> operands,
                     llvm::ArrayRef<const Lanes*> results) override {
      if (!recipe.Is(Opcode::kCounted)) return;
      count = operands[1]->front().AsUnsigned();
      valid = operands[2]->front().IsTrue();
      ++tests;
    }
    uint64_t count = 0;
    bool valid = false;
    uint64_t tests = 0;
    Outcome outcome;
  };

  Run Execute(std::map<std::string, Lane> live_ins) {
    Run run;
    run.outcome = Interpreter(*plan_).Run({.live_ins = std::move(live_ins)}, &run, 20'000);
    return run;
  }

  std::string Text() const {
    std::string text;
    llvm::raw_string_ostream(text) << *module_;
    return text;
  }

  llvm::LLVMContext context_;
  std::unique_ptr<llvm::Module> module_;
  llvm::PassBuilder builder_;
  llvm::ModuleAnalysisManager modules_;
  std::unique_ptr<llvm::FunctionAnalysisManager> functions_;
  llvm::Loop* loop_ = nullptr;
  std::unique_ptr<VPlan> plan_;
};

TEST_F(FrontendTest, CountsALatchExit) {
  Import(Counted(""));
  const Run run = Execute({{"%n", Lane::Int(64, 9)}});
  EXPECT_TRUE(run.valid);
  EXPECT_EQ(run.count, 8);
  EXPECT_EQ(run.tests, 9);
}

TEST_F(FrontendTest, CountIsValidExactlyWhileANarrowCounterDoesNotWrap) {
  Import(R"(
    define void @f(i8 %start, i32 %n) {
    entry:
      br label %loop
    loop:
      %i = phi i8 [%start, %entry], [%next, %loop]
      %next = add i8 %i, 1
      %wide = zext i8 %next to i32
      %more = icmp ult i32 %wide, %n
      br i1 %more, label %loop, label %exit
    exit:
      ret void
    })");
  int valid_runs = 0;
  for (const int start : {0, 1, 100, 250, 254}) {
    for (const int n : {0, 5, 200, 253, 254, 255, 256, 1000}) {
      const Run run = Execute({{"%start", Lane::Int(8, start)}, {"%n", Lane::Int(32, n)}});
      if (run.valid) EXPECT_EQ(run.tests, run.count + 1) << start << " " << n;
      valid_runs += run.valid;
    }
  }
  EXPECT_GT(valid_runs, 20);
  EXPECT_LT(valid_runs, 40);
}

TEST_F(FrontendTest, CountsOneHalfOfAnExitCondition) {
  const std::string plan = Import(R"(
    define void @f(ptr %a, i64 %n) {
    entry:
      br label %loop
    loop:
      %i = phi i64 [0, %entry], [%next, %loop]
      %p = getelementptr i8, ptr %a, i64 %i
      %x = load i8, ptr %p
      %next = add i64 %i, 1
      %nonzero = icmp ne i8 %x, 0
      %inside = icmp ne i64 %next, %n
      %more = select i1 %nonzero, i1 %inside, i1 false
      br i1 %more, label %loop, label %exit
    exit:
      ret void
    })");
  EXPECT_THAT(plan, HasSubstr("counted"));
  EXPECT_THAT(plan, HasSubstr("freeze ir<%n>"));
}

TEST_F(FrontendTest, LeavesTwoLevelsAtOnce) {
  Import(R"(
    define i64 @f(i64 %n) {
    entry:
      br label %loop
    loop:
      %i = phi i64 [1, %entry], [%i.next, %latch]
      br label %inner
    inner:
      %j = phi i64 [0, %loop], [%j.next, %inner.latch]
      %product = mul i64 %i, %j
      %hit = icmp eq i64 %product, %n
      br i1 %hit, label %found, label %inner.latch
    inner.latch:
      %j.next = add i64 %j, 1
      switch i64 %j.next, label %inner [i64 4, label %latch
                                        i64 9, label %latch]
    latch:
      %i.next = add i64 %i, 1
      %done = icmp eq i64 %i.next, 6
      br i1 %done, label %missed, label %loop
    found:
      %row = phi i64 [%i, %inner]
      %column = phi i64 [%j, %inner]
      ret i64 %row
    missed:
      ret i64 0
    })");
  const Outcome found = Execute({{"%n", Lane::Int(64, 12)}}).outcome;
  ASSERT_EQ(found.live_outs.size(), 2);
  EXPECT_EQ(found.live_outs[0].AsUnsigned(), 4);
  EXPECT_EQ(found.live_outs[1].AsUnsigned(), 3);
  const Outcome missed = Execute({{"%n", Lane::Int(64, 7)}}).outcome;
  EXPECT_NE(missed.last->Get(Attr::kExit), found.last->Get(Attr::kExit));
  EXPECT_TRUE(missed.live_outs.empty());
}

TEST_F(FrontendTest, AnUnreachableDefaultIsNoExit) {
  const std::string plan = Import(R"(
    define i64 @f(i64 %n) {
    entry:
      br label %loop
    loop:
      %i = phi i64 [0, %entry], [%next, %latch]
      %bit = and i64 %i, 1
      switch i64 %bit, label %never [i64 0, label %even
                                     i64 1, label %latch]
    even:
      br label %latch
    latch:
      %step = phi i64 [3, %even], [1, %loop]
      %next = add i64 %i, %step
      %done = icmp uge i64 %next, %n
      br i1 %done, label %exit, label %loop
    never:
      unreachable
    exit:
      %last = phi i64 [%next, %latch]
      ret i64 %last
    })");
  EXPECT_THAT(plan, Not(HasSubstr("exit=1")));
  EXPECT_EQ(Execute({{"%n", Lane::Int(64, 5)}}).outcome.live_outs.at(0).AsUnsigned(), 7);
}

TEST_F(FrontendTest, CountUsesThePhiAfterAnEarlierLoop) {
  Import(R"(
    define void @f(ptr %a, i64 %n) {
    entry:
      br label %search
    search:
      %k = phi i64 [0, %entry], [%k.next, %search]
      %p = getelementptr i8, ptr %a, i64 %k
      %x = load i8, ptr %p
      %k.next = add i64 %k, 1
      %zero = icmp eq i8 %x, 0
      br i1 %zero, label %between, label %search
    between:
      %start = phi i64 [%k, %search]
      br label %loop
    loop:
      %i = phi i64 [%start, %between], [%next, %loop]
      %next = add i64 %i, 1
      %done = icmp eq i64 %next, %n
      br i1 %done, label %exit, label %loop
    exit:
      ret void
    })");
  const Run run = Execute({{"%start", Lane::Int(64, 5)}, {"%n", Lane::Int(64, 9)}});
  EXPECT_EQ(run.count, 3);
  EXPECT_EQ(plan_->Inputs().size(), 2);
}

TEST_F(FrontendTest, CountNeverDividesByZero) {
  Import(R"(
    define void @f(i64 %n, i64 %d, i1 %stop) {
    entry:
      br label %loop
    loop:
      %i = phi i64 [0, %entry], [%next, %latch]
      br i1 %stop, label %exit, label %latch
    latch:
      %limit = udiv i64 %n, %d
      %next = add i64 %i, 1
      %done = icmp eq i64 %next, %limit
      br i1 %done, label %exit, label %loop
    exit:
      ret void
    })");
  auto run = [&](int divisor, bool stop) {
    return Execute(
        {{"%n", Lane::Int(64, 20)}, {"%d", Lane::Int(64, divisor)}, {"%stop", Lane::Bool(stop)}});
  };
  EXPECT_EQ(run(0, true).outcome.end, Outcome::End::kLeft);
  EXPECT_EQ(run(4, false).count, 4);
}

TEST_F(FrontendTest, CheckedArithmeticAgreesWithAPInt) {
  using llvm::APInt;
  const std::pair<std::string, APInt (APInt::*)(const APInt&, bool&) const> kOperations[] = {
      {"sadd", &APInt::sadd_ov}, {"uadd", &APInt::uadd_ov}, {"ssub", &APInt::ssub_ov},
      {"usub", &APInt::usub_ov}, {"smul", &APInt::smul_ov}, {"umul", &APInt::umul_ov}};
  for (const auto& [name, reference] : kOperations) {
    Import(absl::StrReplaceAll(R"(
      define void @f(i4 %a, i4 %b) {
      entry:
        br label %loop
      loop:
        %pair = call {i4, i1} @llvm.NAME.with.overflow.i4(i4 %a, i4 %b)
        %value = extractvalue {i4, i1} %pair, 0
        %overflow = extractvalue {i4, i1} %pair, 1
        br i1 true, label %exit, label %loop
      exit:
        %0 = phi i4 [%value, %loop]
        %1 = phi i1 [%overflow, %loop]
        ret void
      })",
                               {{"NAME", name}}));
    for (int both = 0; both < 256; ++both) {
      const Lane a = Lane::Int(4, both / 16);
      const Lane b = Lane::Int(4, both);
      const Lanes results = Execute({{"%a", a}, {"%b", b}}).outcome.live_outs;
      bool overflow = false;
      ASSERT_EQ(results[0].bits, (a.bits.*reference)(b.bits, overflow)) << name << both;
      ASSERT_EQ(results[1].IsTrue(), overflow) << name << both;
    }
  }
}

TEST_F(FrontendTest, SeparatesByNoAlias) {
  EXPECT_THAT(Import(Counted("%v = load i8, ptr %a\n store i8 %v, ptr %b")),
              HasSubstr("disjoint 0 from 1"));
}

TEST_F(FrontendTest, IgnoresScopesOfOneIteration) {
  const std::string accesses = R"(
      %p = getelementptr i8, ptr %a, i64 %n
      %q = load ptr, ptr %p
      %v = load i8, ptr %q, !alias.scope !1
      store i8 %v, ptr %a, !noalias !1)";
  const std::string scopes = "!1 = !{!2}\n !2 = distinct !{!2, !3}\n !3 = distinct !{!3}";
  EXPECT_THAT(Import(Counted(accesses, scopes)), HasSubstr("disjoint"));
  EXPECT_THAT(
      Import(Counted("call void @llvm.experimental.noalias.scope.decl(metadata !1)" + accesses,
                     scopes)),
      Not(HasSubstr("disjoint")));
}

TEST_F(FrontendTest, MarksLoadsSafeWithinTheirObject) {
  auto loop = [](const std::string& trips, const std::string& attributes) {
    return absl::StrReplaceAll(
        Counted("%p = getelementptr i8, ptr @table, i64 %i\n %v = load i8, ptr %p",
                "@table = constant [4 x i8] c\"abcd\"\n attributes #0 = {" + attributes + "}"),
        {{"%next, %n", "%next, " + trips}});
  };
  EXPECT_THAT(Import(loop("4", "nounwind")), HasSubstr("load safe"));
  EXPECT_THAT(Import(loop("4", "nounwind")), HasSubstr("contents \"abcd\""));
  EXPECT_THAT(Import(loop("5", "nounwind")), Not(HasSubstr("load safe")));
  EXPECT_THAT(Import(loop("4", "sanitize_address")), Not(HasSubstr("load safe")));
}

TEST_F(FrontendTest, MathCalls) {
  const std::string call = "%y = call float @sqrtf(float %x)";
  EXPECT_THAT(Import(Counted(call, "declare float @sqrtf(float) nounwind memory(none)")),
              HasSubstr("intrinsic llvm.sqrt"));
  // Only a negative argument sets errno, and the scalar loop takes that one.
  EXPECT_THAT(Import(Counted(call, "declare float @sqrtf(float) nounwind")),
              testing::AllOf(HasSubstr("intrinsic llvm.sqrt"), HasSubstr("resumes")));
  const auto refused =
      Try(Counted("%y = call float @expf(float %x)", "declare float @expf(float) nounwind"));
  EXPECT_EQ(std::get<Refusal>(refused).cure, Cure::kNoMathErrno);
}

TEST_F(FrontendTest, DeclareSimdIsAnOption) {
  const std::string text = Counted("%y = call float @g(float %x)", R"(
      declare float @g(float) nounwind willreturn memory(none) "_ZGVbN4v_g" "_ZGVeN16v_g")");
  EXPECT_THAT(Import(text), Not(HasSubstr("variant")));
  const std::string plan = Import(text, {.declare_simd = true});
  EXPECT_THAT(plan, HasSubstr("_ZGVbN4v_g"));
  EXPECT_THAT(plan, Not(HasSubstr("_ZGVeN16v_g")));
}

TEST_F(FrontendTest, Refusals) {
  const std::pair<std::string, std::string> kCases[] = {
      {"store volatile i8 0, ptr %a", "volatile"},
      {"%v = load atomic i8, ptr %a unordered, align 1", "atomic"},
      {"%v = load i24, ptr %a", "24 bits"},
      {"%v = load <2 x i8>, ptr %a", "vectors"},
      {"%v = load x86_fp80, ptr %a", "x86_fp80"},
      {"%v = load {i8, i8}, ptr %a", "structure"},
      {"%v = alloca i8", "alloca"},
      {"call void %a()", "pointer"},
      {"call void asm \"\", \"\"()", "assembly"},
      {"%k = trunc i64 %i to i32\n %v = call float @llvm.powi(float %x, i32 %k)",
       "same last argument"},
  };
  for (const auto& [body, cause] : kCases) {
    EXPECT_THAT(Import(Counted(body)),
                testing::AllOf(testing::StartsWith("refused"), HasSubstr(cause)));
  }
}

TEST_F(FrontendTest, LimitsTheSize) {
  std::string body;
  for (unsigned count = 0; count < kMaxInstructions; ++count) body += "store i64 %i, ptr %a\n";
  EXPECT_THAT(Import(Counted(body)), HasSubstr("more than 50000 instructions"));
}

TEST_F(FrontendTest, Pragmas) {
  auto read = [&](const std::string& options) {
    Try(Counted(
        "", "",
        absl::StrReplaceAll(options, {{"[", ", !{!\"llvm.loop."}, {"]", "}"}, {":", "\", "}})));
    return ReadPragmas(*loop_);
  };
  const Hints hints = read("[vectorize.width:i32 8][interleave.count:i32 2]").hints;
  EXPECT_EQ(hints.width, 8);
  EXPECT_EQ(hints.interleave, 2);
  EXPECT_TRUE(hints.reorder);
  EXPECT_FALSE(hints.forced);
  EXPECT_TRUE(read("[vectorize.enable:i1 true]").hints.forced);
  EXPECT_TRUE(read("[vectorize.width:i32 1]").disabled);
  EXPECT_TRUE(read("[isvectorized:i32 1]").vectorized);
  EXPECT_EQ(read("[vectorize.width:i32 3]").hints.width, 0);
  EXPECT_EQ(read("[vectorize.width:!\"wide\"]").hints.width, 0);
}

}  // namespace
}  // namespace vplan
