#include "driver/planner/nest_planner.h"

#include "driver/llvm/machine.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "llvm/AsmParser/Parser.h"
#include "llvm/IR/Module.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Target/TargetMachine.h"

namespace vplan {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::StartsWith;

constexpr char kEnable[] = ", !llvm.loop !0";
constexpr char kDisable[] = ", !llvm.loop !2";
constexpr char kVectorizedBefore[] = ", !llvm.loop !4";

// A loop over %i around one over %j, by its parts.
struct Nest {
  std::string inner_body;
  std::string outer_latch;
  std::string outer_pragma;
  std::string inner_pragma;
  std::string attributes;

  std::string Text() const {
    return "define void @nest(ptr noalias %a, ptr noalias %b, i64 %n) " + attributes + R"( {
      entry:
        br label %outer
      outer:
        %i = phi i64 [ 0, %entry ], [ %i.next, %latch ]
        br label %inner
      inner:
        %j = phi i64 [ 0, %outer ], [ %j.next, %inner ])" +
           inner_body + R"(
        %j.next = add nuw nsw i64 %j, 1
        %j.done = icmp eq i64 %j.next, 64
        br i1 %j.done, label %latch, label %inner)" +
           inner_pragma + "\nlatch:" + outer_latch + R"(
        %i.next = add nuw nsw i64 %i, 1
        %i.done = icmp eq i64 %i.next, %n
        br i1 %i.done, label %exit, label %outer)" +
           outer_pragma + R"(
      exit:
        ret void
      }
      !0 = distinct !{!0, !1}
      !1 = !{!"llvm.loop.vectorize.enable", i1 true}
      !2 = distinct !{!2, !3}
      !3 = !{!"llvm.loop.vectorize.width", i32 1}
      !4 = distinct !{!4, !5}
      !5 = !{!"llvm.loop.isvectorized", i32 1})";
  }
};

// a[i][j] += 1
Nest Rows() {
  return {R"(
    %p = getelementptr inbounds [64 x i32], ptr %a, i64 %i, i64 %j
    %x = load i32, ptr %p
    %y = add i32 %x, 1
    store i32 %y, ptr %p)"};
}

// b[i] = the sum over j of a[INDICES] / 7. The division makes vector code pay at either level.
Nest Sums(const std::string& indices) {
  return {R"(
    %sum = phi i32 [ 0, %outer ], [ %next, %inner ]
    %p = getelementptr inbounds [1024 x i32], ptr %a, )" +
              indices + R"(
    %x = load i32, ptr %p
    %term = udiv i32 %x, 7
    %next = add i32 %sum, %term)",
          R"(
    %total = phi i32 [ %next, %inner ]
    %q = getelementptr inbounds i32, ptr %b, i64 %i
    store i32 %total, ptr %q)"};
}
Nest RowSums() { return Sums("i64 %i, i64 %j"); }
Nest ColumnSums() { return Sums("i64 %j, i64 %i"); }

std::string TextOf(const llvm::Module& module) {
  std::string text;
  llvm::raw_string_ostream(text) << module;
  return text;
}

// The remark of each loop, on x86-64-v3. Planning must leave the IR as it is.
std::vector<std::string> Remarks(const std::string& ir, const Options& options = {}) {
  llvm::LLVMContext context;
  llvm::SMDiagnostic error;
  const std::unique_ptr<llvm::Module> module = llvm::parseAssemblyString(ir, error, context);
  if (!module) return {"bad IR: " + error.getMessage().str()};
  const auto machine = CreateMachine("x86_64-linux-gnu", "x86-64-v3").value();
  llvm::Function& function = *module->getFunction("nest");
  CompleteTarget(*module, *machine);
  CompleteTarget(function, *machine);
  const std::string before = TextOf(*module);

  llvm::LoopAnalysisManager loops;
  llvm::FunctionAnalysisManager functions;
  llvm::CGSCCAnalysisManager components;
  llvm::ModuleAnalysisManager modules;
  llvm::PassBuilder builder(machine.get());
  builder.registerModuleAnalyses(modules);
  builder.registerFunctionAnalyses(functions);
  builder.crossRegisterProxies(loops, functions, components, modules);

  const Setup setup = {.options = options};
  SourceFiles sources;
  std::vector<std::string> remarks;
  for (const PlannedLoop& planned : PlanNests(function, functions, setup, setup.pipeline)) {
    planned.attempt->Decide(&sources);
    remarks.push_back(planned.attempt->report().Describe());
    EXPECT_EQ(planned.attempt->plan() != nullptr, planned.attempt->report().vectorized());
  }
  EXPECT_EQ(TextOf(*module), before);
  return remarks;
}

auto Vectorized(const std::string& why = "") {
  return testing::AllOf(StartsWith("vectorized loop"), HasSubstr(why));
}
auto Scalar(const std::string& why) {
  return testing::AllOf(StartsWith("loop not vectorized"), HasSubstr(why));
}
auto GivesWay() { return Scalar("the loop around it is vectorized instead"); }

TEST(NestPlannerTest, DoesNotPlanTheLoopAroundOneThatGainsWell) {
  EXPECT_THAT(Remarks(Rows().Text()), ElementsAre(Scalar("already gains"), Vectorized()));
}

TEST(NestPlannerTest, ComparesBothLevelsOfAReduction) {
  EXPECT_THAT(Remarks(RowSums().Text()), ElementsAre(Scalar("at this level"), Vectorized()));
}

TEST(NestPlannerTest, TakesTheLevelThatWalksMemoryInOrder) {
  EXPECT_THAT(Remarks(ColumnSums().Text()), ElementsAre(Vectorized("outer loop"), GivesWay()));
}

TEST(NestPlannerTest, APragmaPicksTheLevel) {
  Nest rows = Rows();
  rows.outer_pragma = kEnable;
  EXPECT_THAT(Remarks(rows.Text()), ElementsAre(Vectorized("a pragma asks"), GivesWay()));
  Nest columns = ColumnSums();
  columns.inner_pragma = kEnable;
  EXPECT_THAT(Remarks(columns.Text()),
              ElementsAre(Scalar("a pragma asks for a loop inside it"), Vectorized()));
}

TEST(NestPlannerTest, ForceOuterOverrulesAPragmaInside) {
  Nest nest = Rows();
  nest.inner_pragma = kEnable;
  EXPECT_THAT(Remarks(nest.Text(), {.force_outer = true}),
              ElementsAre(Vectorized("force-outer"), GivesWay()));
}

TEST(NestPlannerTest, TheInnerLoopKeepsItsPlanIfTheForcedLevelIsIllegal) {
  Nest nest = Rows();
  nest.outer_latch = "\nstore volatile i32 0, ptr %b";
  EXPECT_THAT(Remarks(nest.Text(), {.force_outer = true}),
              ElementsAre(Scalar("volatile"), Vectorized()));
}

TEST(NestPlannerTest, ADisablingPragmaReachesOutwardButNotInward) {
  Nest columns = ColumnSums();
  columns.inner_pragma = kDisable;
  EXPECT_THAT(Remarks(columns.Text()),
              ElementsAre(Scalar("of a loop inside it"), Scalar("a pragma disables")));
  Nest rows = Rows();
  rows.outer_pragma = kDisable;
  EXPECT_THAT(Remarks(rows.Text()), ElementsAre(Scalar("a pragma disables"), Vectorized()));
}

TEST(NestPlannerTest, OnlyAPragmaCountsUnderPragmasOnlyAndForTheSmallestCode) {
  Nest nest = Rows();
  EXPECT_THAT(Remarks(nest.Text(), {.pragmas_only = true}),
              ElementsAre(Scalar("only loops with a pragma"), Scalar("only loops with a pragma")));
  nest.attributes = "minsize";
  EXPECT_THAT(Remarks(nest.Text()), ElementsAre(Scalar("smallest size"), Scalar("smallest size")));
  nest.inner_pragma = kEnable;
  EXPECT_THAT(Remarks(nest.Text(), {.pragmas_only = true}),
              ElementsAre(Scalar("only loops with a pragma"), Vectorized()));
}

TEST(NestPlannerTest, LeavesOutTheWorkOfAVectorizerAndTheLoopsAroundIt) {
  Nest nest = Rows();
  nest.inner_pragma = kVectorizedBefore;
  EXPECT_THAT(Remarks(nest.Text()), IsEmpty());
}

TEST(NestPlannerTest, PlansALargeNestOnlyIfAsked) {
  Nest nest = ColumnSums();
  for (unsigned i = 0; i < kMaxUnaskedNestInstructions; ++i) {
    nest.outer_latch += "\n%unused" + std::to_string(i) + " = add i32 %total, 1";
  }
  EXPECT_THAT(Remarks(nest.Text()).front(), Scalar("no pragma asks for it"));
  nest.outer_pragma = kEnable;
  EXPECT_THAT(Remarks(nest.Text()).front(), Vectorized());
}

TEST(NestPlannerTest, DeclinesEveryLoopOfAFunctionThatNestsTooDeeply) {
  std::string headers;
  std::string latches;
  for (unsigned depth = 0; depth <= kMaxLoopDepth; ++depth) {
    const std::string level = std::to_string(depth);
    headers += "br label %head" + level + "\nhead" + level + ":\n";
    latches.insert(
        0, "br i1 %c, label %head" + level + ", label %after" + level + "\nafter" + level + ":\n");
  }
  const auto remarks = Remarks("define void @nest(i1 %c) {\n" + headers + latches + "ret void\n}");
  EXPECT_EQ(remarks.size(), kMaxLoopDepth + 1);
  EXPECT_THAT(remarks, testing::Each(Scalar("its function has a nest of more than")));
}

}  // namespace
}  // namespace vplan
