// Uses the library as another program would: through its two public headers.

#include "driver/vplan.h"

#include <thread>

#include "driver/vplan_c.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "llvm/AsmParser/Parser.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/Module.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"

namespace vplan {
namespace {

using ::testing::Contains;
using ::testing::HasSubstr;
using Verdict = LoopReport::Verdict;

constexpr char kLoops[] = R"(
target triple = "x86_64-pc-linux-gnu"

define void @add(ptr %a, ptr %b, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %from = getelementptr inbounds i32, ptr %b, i64 %i
  %x = load i32, ptr %from
  %y = add i32 %x, 7
  %to = getelementptr inbounds i32, ptr %a, i64 %i
  store i32 %y, ptr %to
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

declare i1 @poll()

define void @wait() {
entry:
  br label %loop
loop:
  %done = call i1 @poll()
  br i1 %done, label %exit, label %loop, !llvm.loop !0
exit:
  ret void
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.vectorize.enable", i1 true}
)";

struct Unit {
  std::string Text() const {
    std::string text;
    llvm::raw_string_ostream(text) << *module;
    return text;
  }

  llvm::LLVMContext context;
  llvm::SMDiagnostic error;
  std::unique_ptr<llvm::Module> module = llvm::parseAssemblyString(kLoops, error, context);
};

class LibraryTest : public testing::Test {
 protected:
  void SetUp() override {
    llvm::InitializeAllTargetInfos();
    llvm::InitializeAllTargets();
    llvm::InitializeAllTargetMCs();
    const llvm::Triple& triple = unit_.module->getTargetTriple();
    std::string error;
    machine_.reset(llvm::TargetRegistry::lookupTarget(triple, error)
                       ->createTargetMachine(triple, "x86-64-v3", "", {}, std::nullopt));
    testing::internal::CaptureStderr();
  }
  void TearDown() override { EXPECT_EQ(testing::internal::GetCapturedStderr(), ""); }

  LoopReport RunOnAdd(vplan::Setup setup) {
    return Vectorizer::Create(std::move(setup))
        ->Run(*unit_.module->getFunction("add"), *machine_)
        ->at(0);
  }

  // A pipeline whose last pass applies `harm` to each store of the vector loop.
  static Pipeline Harmful(void (*harm)(VPRecipe&)) {
    Pipeline pipeline = DefaultPipeline();
    pipeline.push_back({"harm", Stage::kFinish, [harm](VPlan& plan, const PassContext&) {
                          for (VPRecipe* recipe : RecipesIn(*plan.VectorLoops().front())) {
                            if (recipe->MayWrite()) harm(*recipe);
                          }
                          return PassResult::Changed();
                        }});
    return pipeline;
  }

  Unit unit_;
  std::unique_ptr<llvm::TargetMachine> machine_;
};

TEST_F(LibraryTest, ReportsEachLoop) {
  const auto loops = Vectorizer::Create({.options = {.force_vf = 8, .force_uf = 2}})
                         ->Run(*unit_.module, *machine_);
  ASSERT_TRUE(loops.ok()) << loops.status();
  ASSERT_EQ(loops->size(), 2u);
  EXPECT_EQ((*loops)[0].verdict, Verdict::kVectorized);
  EXPECT_EQ((*loops)[0].candidate.vf, llvm::ElementCount::getFixed(8));
  EXPECT_EQ((*loops)[0].candidate.uf, 2u);
  EXPECT_GT((*loops)[0].gain, 1);
  EXPECT_EQ((*loops)[1].position.Describe(), "wait:%loop");
  EXPECT_THAT((*loops)[1].cause, HasSubstr("the call to 'poll'"));
  EXPECT_THAT(unit_.Text(), HasSubstr("store <8 x i32>"));
}

TEST_F(LibraryTest, ShowsObserversEachStepInOrder) {
  struct Recorder : LoopObserver {
    explicit Recorder(std::vector<std::string>& events) : events(events) {}
    void Imported(const VPlan&, const Target&) override { events.emplace_back("imported"); }
    void AfterPass(const Pass& pass, const VPlan&, const PassResult&) override {
      events.push_back(pass.name);
    }
    void Decided(const LoopReport&, const VPlan* plan, const Refusal*) override {
      events.emplace_back(plan ? "chosen" : "refused");
    }
    void Emitted(const llvm::Function&) override { events.emplace_back("emitted"); }
    std::vector<std::string>& events;
  };
  struct Factory : Observer {
    std::unique_ptr<LoopObserver> BeginLoop(const LoopPosition&, const llvm::Loop*) override {
      return std::make_unique<Recorder>(events);
    }
    std::vector<std::string> events;
  };
  const auto factory = std::make_shared<Factory>();
  RunOnAdd({.observers = {factory}});

  std::vector<std::string> expected = {"imported"};
  for (const Pass& pass : DefaultPipeline()) expected.push_back(pass.name);
  expected.insert(expected.end(), {"chosen", "emitted"});
  EXPECT_EQ(factory->events, expected);
}

TEST_F(LibraryTest, NeverEmitsAnInvalidPlan) {
  const LoopReport loop =
      RunOnAdd({.pipeline = Harmful([](VPRecipe& store) { store.SwapOperands(0, 1); })});
  EXPECT_EQ(loop.verdict, Verdict::kFailed);
  EXPECT_THAT(loop.cause, HasSubstr("internal error: the plan is invalid"));
  EXPECT_THAT(unit_.Text(), testing::Not(HasSubstr(" x i32>")));
}

// The severity of each diagnostic that `context` gets from now on.
void RecordSeverities(llvm::LLVMContext& context, std::vector<llvm::DiagnosticSeverity>& seen) {
  context.setDiagnosticHandlerCallBack(
      [](const llvm::DiagnosticInfo* diagnostic, void* severities) {
        static_cast<decltype(&seen)>(severities)->push_back(diagnostic->getSeverity());
      },
      &seen, /*RespectFilters=*/true);
}

TEST_F(LibraryTest, AnInvalidPlanDoesNotStopTheBuild) {
  std::vector<llvm::DiagnosticSeverity> seen;
  RecordSeverities(unit_.context, seen);
  vplan::Setup setup = {.pipeline = Harmful([](VPRecipe& store) { store.SwapOperands(0, 1); }),
                        .diagnose = true};
  RunOnAdd(setup);
  EXPECT_THAT(seen, testing::ElementsAre(llvm::DS_Warning));

  // With a log, not even -Werror stops it.
  std::string log;
  llvm::raw_string_ostream stream(log);
  setup.log = &stream;
  seen.clear();
  RunOnAdd(setup);
  EXPECT_THAT(seen, testing::IsEmpty());
  EXPECT_THAT(log, testing::ContainsRegex("warning: .*internal error.*Please report"));

  setup.options.verify_each = true;
  RunOnAdd(setup);
  EXPECT_THAT(seen, testing::ElementsAre(llvm::DS_Error));
}

TEST_F(LibraryTest, VerifyEachNamesThePass) {
  const LoopReport loop =
      RunOnAdd({.options = {.verify_each = true},
                .pipeline = Harmful([](VPRecipe& store) { store.SwapOperands(0, 1); })});
  EXPECT_THAT(loop.cause, HasSubstr("invalid after 'harm'"));
}

TEST_F(LibraryTest, CheckNamesThePassAndGivesAReproducer) {
  const LoopReport loop = RunOnAdd(
      {.options = {.check = true}, .pipeline = Harmful([](VPRecipe& store) { store.Erase(); })});
  EXPECT_EQ(loop.verdict, Verdict::kFailed);
  EXPECT_THAT(loop.cause, HasSubstr("harm"));
  const auto plans = ParsePlanFile(loop.reproducer, "reproducer", unit_.context);
  ASSERT_TRUE(plans.ok()) << plans.status();
  EXPECT_EQ(plans->size(), 2u);
}

TEST_F(LibraryTest, LeavesItsOwnWorkAlone) {
  ASSERT_TRUE(RunOnAdd({}).vectorized());
  EXPECT_THAT(*Vectorizer::Create()->Run(*unit_.module->getFunction("add"), *machine_),
              testing::IsEmpty());
}

// What the C API says, and the IR that it leaves.
std::vector<std::string> RunC(Unit& unit, const char* options) {
  VPlanResultRef result = VPlanVectorizeModule(llvm::wrap(unit.module.get()), nullptr, options);
  std::vector<std::string> said = {unit.Text(), VPlanGetLog(result)};
  if (const char* error = VPlanGetError(result)) said.push_back(std::string("error: ") + error);
  for (size_t i = 0; const VPlanLoop* loop = VPlanGetLoop(result, i); ++i) {
    said.push_back(loop->function + (" " + std::to_string(loop->vf) + " ") + loop->remark);
  }
  VPlanDisposeResult(result);
  return said;
}

TEST_F(LibraryTest, CApiReturnsLoopsAndTheLog) {
  const std::vector<std::string> said = RunC(unit_, "force-vf=4,print-after=widen");
  EXPECT_THAT(said, Contains(HasSubstr("add 4 vectorized loop (VF 4")));
  EXPECT_THAT(said, Contains(HasSubstr("wait 0 loop not vectorized: ")));
  EXPECT_THAT(said, Contains(HasSubstr("add:%loop, after widen")));
}

TEST_F(LibraryTest, CApiExplainsWithCostsAndATrace) {
  Unit plain;
  VPlanResultRef quiet = VPlanVectorizeModule(llvm::wrap(plain.module.get()), nullptr, nullptr);
  EXPECT_EQ(VPlanGetTrace(quiet), nullptr);
  EXPECT_EQ(VPlanGetCandidate(quiet, 0, 0), nullptr);
  EXPECT_STREQ(VPlanGetLoop(quiet, 0)->cure, "");
  VPlanDisposeResult(quiet);

  VPlanResultRef result = VPlanExplainModule(llvm::wrap(unit_.module.get()), nullptr, nullptr);
  EXPECT_EQ(unit_.Text(), plain.Text());
  EXPECT_THAT(VPlanGetTrace(result), HasSubstr("\"vplan-trace\""));
  const VPlanLoop& loop = *VPlanGetLoop(result, 0);
  std::vector<const VPlanCandidate*> best;
  for (size_t i = 0; i < loop.candidate_count; ++i) {
    if (VPlanGetCandidate(result, 0, i)->best) best.push_back(VPlanGetCandidate(result, 0, i));
  }
  ASSERT_EQ(best.size(), 1u);
  EXPECT_THAT(best[0]->name, HasSubstr("VF " + std::to_string(loop.vf) + ","));
  EXPECT_DOUBLE_EQ(loop.scalar_cost / best[0]->cost, loop.gain);
  EXPECT_EQ(VPlanGetCandidate(result, 0, loop.candidate_count), nullptr);
  EXPECT_EQ(VPlanGetCandidate(result, 2, 0), nullptr);
  VPlanDisposeResult(result);
}

TEST_F(LibraryTest, CApiGivesTheCure) {
  llvm::SMDiagnostic error;
  const auto module = llvm::parseAssemblyString(R"(
target triple = "x86_64-pc-linux-gnu"
define float @sum(ptr %a, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %sum = phi float [ 0.0, %entry ], [ %more, %loop ]
  %at = getelementptr inbounds float, ptr %a, i64 %i
  %x = load float, ptr %at
  %more = fadd float %sum, %x
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret float %more
})",
                                                error, unit_.context);
  VPlanResultRef result = VPlanExplainModule(llvm::wrap(module.get()), nullptr, nullptr);
  EXPECT_THAT(VPlanGetLoop(result, 0)->cure, HasSubstr("if the rounding may change"));
  VPlanDisposeResult(result);
}

TEST_F(LibraryTest, CApiReturnsErrorsAndChangesNothing) {
  const std::string before = unit_.Text();
  EXPECT_THAT(RunC(unit_, "speed=11"), Contains(HasSubstr("error: unknown option 'speed'")));
  EXPECT_EQ(unit_.Text(), before);

  unit_.module->getFunction("wait")->back().getTerminator()->eraseFromParent();
  const std::string broken = unit_.Text();
  EXPECT_THAT(RunC(unit_, nullptr), Contains(HasSubstr("error: invalid IR in 'wait'")));
  EXPECT_EQ(unit_.Text(), broken);

  unit_.module->setTargetTriple(llvm::Triple("abacus"));
  EXPECT_THAT(RunC(unit_, ""), Contains("error: unknown target 'abacus'"));
  unit_.module.reset();
  VPlanResultRef result = VPlanVectorizeModule(nullptr, nullptr, nullptr);
  EXPECT_STREQ(VPlanGetError(result), "the module is null");
  VPlanDisposeResult(result);
}

TEST_F(LibraryTest, ThreadsGetTheSameBytes) {
  constexpr char kOptions[] = "verify-each,print-after-all";
  std::vector<std::vector<std::string>> results(4);
  {
    std::vector<std::jthread> threads;
    for (auto& result : results) {
      threads.emplace_back([&] {
        Unit unit;
        result = RunC(unit, kOptions);
      });
    }
  }
  EXPECT_THAT(results[0], Contains(HasSubstr("vectorized loop (")));
  EXPECT_THAT(results, testing::Each(RunC(unit_, kOptions)));
}

}  // namespace
}  // namespace vplan
