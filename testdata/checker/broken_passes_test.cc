// Shows that the step checker can fail. Each test slips a broken pass into the real pipeline, which
// must be caught and blamed.

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "llvm/ADT/Twine.h"
#include "llvm/IR/LLVMContext.h"
#include "passes/pipeline.h"
#include "vplan/interp/checker.h"
#include "vplan/ir/builder.h"
#include "vplan/verifier/verifier.h"
#include "vplan/target/fake_target.h"
#include "vplan/text/parser.h"
#include "vplan/text/printer.h"

namespace vplan {
namespace {

using ::testing::HasSubstr;

// `%pa` and `%pb` walk two arrays of 4-byte elements, which may overlap.
std::string Loop(const std::string& body, const std::string& live_outs = "") {
  const size_t work =
      body.rfind("loop-phi") == std::string::npos ? 0 : body.find('\n', body.rfind("loop-phi"));
  return R"(plan p {
      live-in %a, %b : ptr
      live-in %last : i64
      live-in %k : i32
      entry:
      <x1> loop: {
        body:
          %i = loop-phi i64 0, %i.next
          )" +
         body.substr(0, work) + R"(
          %pa = gep inbounds %a, %i {scale=4}
          %pb = gep inbounds %b, %i {scale=4}
          )" +
         body.substr(work) + R"(
          %i.next = add nuw %i, 1
          %done = icmp eq %i, %last
          %exit = counted %done, %last, true
          loop-until %exit
      }
      exit:
        leave )" +
         live_outs + "\n}";
}

std::string Copy() { return Loop("%x = load %pb : i32\nstore %x, %pa"); }

std::string Conditional(const std::string& work) {
  return Loop(
      "%x = load %pb : i32\n%c = icmp sgt %x, 0\nbranch %c\n-> then, join\n"
      "then:\n" +
      work + "\njoin:");
}

std::string Sum() {
  return Loop("%s = loop-phi %k, %next\n%x = load %pb : i32\n%next = add nsw %s, %x", "%next");
}

// The first such recipe outside the remainder loop.
VPRecipe& Find(VPlan& plan, Opcode opcode, llvm::StringRef name = "") {
  for (VPRecipe* recipe : RecipesIn(plan.root())) {
    if (recipe->Is(opcode) && (name.empty() || recipe->result()->name() == name)) {
      return *recipe;
    }
  }
  llvm::reportFatalInternalError("no such recipe in\n" + llvm::Twine(PrintPlan(plan)));
}

class BrokenPassesTest : public testing::Test, PassObserver {
 protected:
  using Break = std::function<void(VPlan&)>;

  // What the checker says of a pipeline with `broken` after the pass `after`.
  std::string Blame(const std::string& text, const std::string& after, const Break& broken,
                    const Candidate& candidate = {}) {
    Pipeline pipeline = DefaultPipeline();
    EXPECT_FALSE(Run(text, pipeline, candidate)) << mismatch_->Describe();
    EXPECT_EQ(checker_->WhyUnchecked(), std::nullopt);

    auto position = llvm::find_if(pipeline, [&](const Pass& pass) { return pass.name == after; });
    pipeline.insert(std::next(position),
                    {"broken", position->stage, [&](VPlan& plan, const PassContext&) {
                       broken(plan);
                       return PassResult::Changed();
                     }});
    if (!Run(text, pipeline, candidate)) return "not caught";
    EXPECT_EQ(mismatch_->pass, "broken");
    ExpectReproducible();
    return mismatch_->difference;
  }

  // Whether the checker found a mismatch.
  bool Run(const std::string& text, const Pipeline& pipeline, const Candidate& candidate) {
    const std::unique_ptr<VPlan> plan = ParsePlan(text, context_).value();
    checker_.emplace(*plan);
    mismatch_.reset();
    const FakeTarget target;
    const std::optional<Refusal> refusal = RunPasses(pipeline, *plan, {target, candidate}, this);
    EXPECT_TRUE(!refusal || mismatch_) << refusal->text;
    return mismatch_.has_value();
  }

  llvm::LLVMContext context_;
  std::optional<StepChecker> checker_;
  std::optional<Mismatch> mismatch_;

 private:
  std::optional<Refusal> AfterPass(const Pass& pass, const VPlan& plan,
                                   const PassResult& result) override {
    if (!result.changed()) return std::nullopt;
    if (const auto error = Verify(plan)) return Refusal{error->message};
    mismatch_ = checker_->Check(pass.name, plan);
    return mismatch_ ? std::optional(Refusal{}) : std::nullopt;
  }

  void ExpectReproducible() {
    const auto plans = ParsePlanFile(PrintPlanFile({&checker_->reference(), mismatch_->plan.get()}),
                                     "reproducer", context_)
                           .value();
    const std::optional<Mismatch> again = StepChecker(*plans[0]).Check("again", *plans[1]);
    ASSERT_TRUE(again);
    EXPECT_EQ(again->difference, mismatch_->difference);
  }
};

TEST_F(BrokenPassesTest, AStoreLosesItsMask) {
  EXPECT_THAT(Blame(Conditional("store %x, %pa"), "predicate",
                    [](VPlan& plan) { Find(plan, Opcode::kStore).SetMask(nullptr); }),
              HasSubstr("store"));
}

TEST_F(BrokenPassesTest, ASkippedElementIsStoredUnchanged) {
  const std::string loop = Conditional("%y = add %x, 1\nstore %y, %pb");
  EXPECT_THAT(Blame(loop, "predicate",
                    [](VPlan& plan) {
                      VPRecipe& store = Find(plan, Opcode::kStore);
                      VPValue* old = Find(plan, Opcode::kLoad).result();
                      store.SetOperand(
                          0, VPBuilder::Before(&store).Select(store.mask(), store.operand(0), old));
                      store.SetMask(nullptr);
                    }),
              HasSubstr("is stored to, but the source leaves it alone"));
}

TEST_F(BrokenPassesTest, ADivisionLosesItsMask) {
  EXPECT_THAT(Blame(Conditional("%y = udiv %k, %x\nstore %y, %pb"), "predicate",
                    [](VPlan& plan) { Find(plan, Opcode::kUDiv).SetMask(nullptr); }),
              HasSubstr("division by zero"));
}

TEST_F(BrokenPassesTest, ALoadLosesTheMaskOfTheTail) {
  EXPECT_THAT(Blame(Sum(), "widen", [](VPlan& plan) { Find(plan, Opcode::kLoad).SetMask(nullptr); },
                    {.tail = Tail::kFold}),
              HasSubstr("outside any object"));
}

TEST_F(BrokenPassesTest, TheScalarLoopResumesFromTheStart) {
  EXPECT_THAT(Blame(Sum(), "set-width",
                    [](VPlan& plan) {
                      VPLoopPhiRecipe* sum = plan.Loops(LoopKind::kRemainder)[0]->LoopPhis()[1];
                      sum->SetStart(sum->start()->def()->operand(0));
                    }),
              HasSubstr("live-out 0 is"));
}

TEST_F(BrokenPassesTest, TheDistanceGuardIsOffByOne) {
  EXPECT_THAT(Blame(Copy(), "widen",
                    [](VPlan& plan) {
                      VPRecipe* frozen = Find(plan, Opcode::kGuard).operand(0)->def();
                      VPRecipe* test = frozen->operand(0)->def();
                      // Four lanes of four bytes need 15 here.
                      test->SetOperand(1, plan.GetIndex(11));
                    }),
              HasSubstr("the byte at"));
}

TEST_F(BrokenPassesTest, TheTripCountGuardIsOffByOne) {
  EXPECT_THAT(Blame(Sum(), "set-width",
                    [](VPlan& plan) {
                      VPRecipe* test = plan.entry()->terminator()->operand(0)->def();
                      test->SetOperand(1, plan.GetIndex(3));
                    }),
              HasSubstr("outside any object"));
}

TEST_F(BrokenPassesTest, AGuardThatAliasFactsRestOnIsDropped) {
  const std::string loop = Loop("%x = load %b : i32\nstore %x, %pa");
  EXPECT_THAT(
      Blame(loop, "collect-guards",
            [](VPlan& plan) { Find(plan, Opcode::kGuard).SetOperand(0, plan.GetBool(true)); }),
      HasSubstr("that a guard is said to keep apart"));
}

TEST_F(BrokenPassesTest, AStoreMovesAboveALoad) {
  const std::string loop = Loop(
      "%q = gep inbounds %pa, 4\n%x = load %q : i32\nstore %k, %pa\n"
      "store %x, %pb");
  EXPECT_THAT(
      Blame(loop, "widen",
            [](VPlan& plan) { Find(plan, Opcode::kLoad).MoveAfter(&Find(plan, Opcode::kStore)); }),
      HasSubstr("the byte at"));
}

TEST_F(BrokenPassesTest, AReductionKeepsItsNsw) {
  EXPECT_THAT(
      Blame(Sum(), "widen", [](VPlan& plan) { Find(plan, Opcode::kAdd, "next").set_flags(kNsw); }),
      HasSubstr("live-out 0 is poison"));
}

TEST_F(BrokenPassesTest, AMaskedAddressKeepsItsInbounds) {
  const std::string loop = Loop(
      "%c = icmp ne %i, 0\nbranch %c\n-> then, join\nthen:\n"
      "%before = sub %i, 1\n%q = gep inbounds %a, %before {scale=4}\n"
      "store %k, %q\njoin:");
  EXPECT_THAT(Blame(loop, "widen",
                    [](VPlan& plan) {
                      auto& store = cast<VPMemoryRecipe>(Find(plan, Opcode::kStore));
                      VPValue* base = store.address()->def()->operand(0);
                      base->def()->set_flags(kInBounds);
                    }),
              HasSubstr("poison in an address"));
}

TEST_F(BrokenPassesTest, ALiveOutComesFromTheFirstLane) {
  EXPECT_THAT(
      Blame(Loop("%x = load %pb : i32", "%x"), "widen",
            [](VPlan& plan) {
              VPRecipe& last = Find(plan, Opcode::kExtractLast);
              last.ReplaceWith(VPBuilder::Before(&last).Extract(last.operand(0), plan.GetIndex(0)));
            }),
      HasSubstr("live-out 0 is"));
}

TEST_F(BrokenPassesTest, AStrictSumIsReordered) {
  const std::string loop = Loop(
      "%s = loop-phi float 0.0, %next\n%x = load %pb : float\n"
      "%next = fadd %s, %x",
      "%next");
  EXPECT_THAT(Blame(loop, "widen",
                    [](VPlan& plan) {
                      VPRecipe& sum = Find(plan, Opcode::kReduceOrdered);
                      sum.SetOperand(1, VPBuilder::Before(&sum).Reverse(sum.operand(1)));
                    }),
              HasSubstr("live-out 0 is"));
}

TEST_F(BrokenPassesTest, AComparisonForgetsNaN) {
  const std::string loop = Loop(
      "%x = load %pa : float\n%c = fcmp olt %x, 1.0\n%y = zext %c : i32\n"
      "store %y, %pa");
  EXPECT_THAT(
      Blame(loop, "predicate",
            [](VPlan& plan) { Find(plan, Opcode::kFCmp).Set(Attr::kPredicate, Predicate::kFUlt); }),
      HasSubstr("is 0x01, not 0x00"));
}

TEST_F(BrokenPassesTest, AddingZeroIsDropped) {
  const std::string loop = Loop("%x = load %pa : float\n%y = fadd %x, 0.0\nstore %y, %pa");
  EXPECT_THAT(Blame(loop, "predicate",
                    [](VPlan& plan) {
                      VPRecipe& sum = Find(plan, Opcode::kFAdd);
                      sum.ReplaceWith(sum.operand(0));
                    }),
              HasSubstr("is 0x80, not 0x00"));
}

TEST_F(BrokenPassesTest, TheLoopMissesItsCount) {
  EXPECT_EQ(Blame(Loop("%y = trunc %i : i32", "%y"), "widen",
                  [](VPlan& plan) {
                    Find(plan, Opcode::kBranchOnCount).SetOperand(1, plan.GetIndex(1));
                  }),
            "it does not end");
}

TEST_F(BrokenPassesTest, AStageThatOnlyLongLoopsReachLosesItsWork) {
  EXPECT_THAT(Blame(Sum(), "set-width",
                    [](VPlan& plan) {
                      VPRecipe& load = Find(plan, Opcode::kLoad);
                      load.ReplaceWith(plan.GetInt(load.result()->scalar_type(), 0));
                    },
                    {.peel = true}),
              HasSubstr("live-out 0 is"));
}

TEST_F(BrokenPassesTest, ALoopWhoseVectorBodyNeverRunsIsNotChecked) {
  Pipeline pipeline = DefaultPipeline();
  pipeline.push_back({"shy", Stage::kFinish, [](VPlan& plan, const PassContext&) {
                        plan.entry()->terminator()->SetOperand(0, plan.GetBool(false));
                        return PassResult::Changed();
                      }});
  EXPECT_FALSE(Run(Sum(), pipeline, {}));
  EXPECT_EQ(checker_->WhyUnchecked(), "no input ran its vector body");
}

}  // namespace
}  // namespace vplan
