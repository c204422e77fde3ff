// Tests the search through the planner, on a made-up machine, so that LLVM's prices play no part.

#include <functional>
#include <limits>

#include "driver/planner/planner.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "llvm/IR/LLVMContext.h"
#include "vplan/target/fake_target.h"
#include "vplan/text/parser.h"

namespace vplan {
namespace {

using llvm::ElementCount;
using ::testing::HasSubstr;

class AdjustableTarget final : public Target {
 public:
  const Machine& machine() const override { return facts; }
  bool Supports(Feature feature, const VPType& type) const override {
    return fake_.Supports(feature, type);
  }
  Price PriceOf(const VPRecipe& recipe) const override {
    Price price = fake_.PriceOf(recipe);
    if (adjust) adjust(recipe, price);
    return price;
  }

  Machine facts = FakeTarget().machine();
  std::function<void(const VPRecipe&, Price&)> adjust;

 private:
  FakeTarget fake_;
};

// A loop by its parts, as plan text.
struct Source {
  std::string body;
  std::string fields;
  std::string hints;
  std::string live_outs;
};

// a[i + distance] = a[i] * 3
std::string Scale(const std::string& type = "i32", int distance = 0) {
  const std::string scale = type == "i8" ? " {scale=1}" : " {scale=4}";
  return "%from = gep inbounds %a, iv<loop>" + scale + "\n%x = load %from : " + type +
         "\n%y = mul %x, 3\n%to = gep inbounds %from, " + std::to_string(distance) + scale +
         "\nstore %y, %to";
}

Source Sum() {
  return {.body = R"(
            %sum = loop-phi i32 0, %next
            %from = gep inbounds %a, iv<loop> {scale=4}
            %x = load %from : i32
            %next = add %sum, %x)",
          .live_outs = "%next"};
}

unsigned LanesOf(const Candidate& candidate) {
  return candidate.vf.getKnownMinValue() * candidate.uf;
}

class CandidateSearchTest : public testing::Test {
 protected:
  Decision Plan(const Source& source, const PlannerOptions& options = {}) {
    const std::string hints = source.hints.empty() ? "" : "hints " + source.hints;
    const auto plan =
        ParsePlan("plan {\nlive-in %a : ptr\nlive-in %last : i64\n" + hints +
                      "\nentry:\n<x1> loop: " + source.fields + " {\nbody:\n" + source.body + R"(
          %done = icmp eq iv<loop>, %last
          %exit = counted %done, %last, true
          loop-until %exit
      }
      exit:
        leave )" + source.live_outs +
                      "\n}",
                  context_);
    EXPECT_TRUE(plan.ok()) << plan.status();
    return PlanLoop(*plan.value(), target_, DefaultPipeline(), options, nullptr);
  }

  Candidate Choose(const Source& source, const PlannerOptions& options = {}) {
    const Decision decision = Plan(source, options);
    EXPECT_TRUE(decision.plan) << decision.refusal->text;
    return decision.plan ? decision.candidates[decision.chosen].candidate : Candidate();
  }

  // Makes each multiplication of vectors with at least so many lanes take `cycles`.
  void PriceProducts(unsigned lanes, double cycles) {
    target_.adjust = [=](const VPRecipe& recipe, Price& price) {
      if (recipe.Is(Opcode::kMul) && recipe.result()->type().lanes.getKnownMinValue() >= lanes)
        price.issue = cycles;
    };
  }

  llvm::LLVMContext context_;
  AdjustableTarget target_;
};

TEST_F(CandidateSearchTest, FillsARegister) {
  EXPECT_EQ(Choose({Scale("i32")}).vf, ElementCount::getFixed(8));
  EXPECT_EQ(Choose({Scale("i8")}).vf, ElementCount::getFixed(32));
  target_.facts.vector_bits = 128;
  EXPECT_EQ(Choose({Scale("i32")}).vf, ElementCount::getFixed(4));
}

TEST_F(CandidateSearchTest, TakesHalfARegisterWhereAWholeOneIsSlowOrImpossible) {
  target_.facts.vector_bits = 512;
  EXPECT_EQ(Choose({Scale()}).vf, ElementCount::getFixed(16));
  for (const double cycles : {20.0, std::numeric_limits<double>::infinity()}) {
    PriceProducts(16, cycles);
    EXPECT_EQ(Choose({Scale()}).vf, ElementCount::getFixed(8)) << cycles;
  }
}

TEST_F(CandidateSearchTest, GivesOnlyTheRowsOfABlockCodeForTheirLikelyLengths) {
  EXPECT_TRUE(Choose({Scale("i8"), "nested block-row"}).rows);
  EXPECT_FALSE(Choose({Scale("i8"), "nested"}).rows);
  EXPECT_FALSE(Choose({Scale("i8"), "nested block-row", "optimize-size"}, {.force = true}).rows);
}

TEST_F(CandidateSearchTest, BuildsNoUnrolledCandidateThatCannotRepayItsSize) {
  auto unrolls = [](const PricedCandidate& priced) { return priced.candidate.uf > 1; };
  EXPECT_TRUE(llvm::any_of(Plan({Scale()}).candidates, unrolls));
  target_.adjust = [](const VPRecipe& recipe, Price& price) {
    if (recipe.Is(Opcode::kMul)) price.issue = 60;
  };
  const Decision decision = Plan({Scale()});
  EXPECT_TRUE(decision.plan);
  EXPECT_TRUE(llvm::none_of(decision.candidates, unrolls));
}

TEST_F(CandidateSearchTest, SaysWhyThereIsNoCandidate) {
  PriceProducts(2, std::numeric_limits<double>::infinity());
  EXPECT_THAT(Plan({Scale()}, {.force = true}).refusal.value().text, HasSubstr("no vector form"));
  target_.facts.vector_bits = 0;
  EXPECT_THAT(Plan({Scale()}).refusal.value().text, HasSubstr("no vector registers"));
}

TEST_F(CandidateSearchTest, SpendsOneCandidateOnAHopelessLoopAndTakesItOnlyByForce) {
  PriceProducts(2, 100);
  const Decision decision = Plan({Scale()});
  EXPECT_FALSE(decision.plan);
  EXPECT_EQ(decision.refusal.value().cure, Cure::kForce);
  EXPECT_EQ(decision.candidates.size(), 1u);
  EXPECT_TRUE(Plan({Scale()}, {.force = true}).plan);
  EXPECT_TRUE(Plan({.body = Scale(), .hints = "forced"}).plan);
}

TEST_F(CandidateSearchTest, PricesNoCandidateTwiceAndGivesThePlanOfTheChosenOne) {
  const Decision decision = Plan({Scale()});
  ASSERT_TRUE(decision.plan);
  ASSERT_GT(decision.candidates.size(), 2u);
  for (const PricedCandidate& priced : decision.candidates) {
    auto is_same = [&](const PricedCandidate& other) {
      return other.candidate == priced.candidate;
    };
    EXPECT_EQ(llvm::count_if(decision.candidates, is_same), 1);
  }
  const Candidate& chosen = decision.candidates[decision.chosen].candidate;
  EXPECT_EQ(MainLoop(*decision.plan).loop().vf, chosen.vf);
  EXPECT_EQ(MainLoop(*decision.plan).loop().uf, chosen.uf);
}

TEST_F(CandidateSearchTest, UnrollsFurtherToHideALongChain) {
  const unsigned usual = Choose(Sum()).uf;
  target_.adjust = [](const VPRecipe& recipe, Price& price) {
    if (recipe.Is(Opcode::kAdd)) price.latency = 10;
  };
  EXPECT_GT(Choose(Sum()).uf, usual);
}

// A shorter dependence would be carried in registers, and then it would limit nothing.
constexpr int kDistance = 20;

TEST_F(CandidateSearchTest, NoOptionOverrulesADependence) {
  for (const PlannerOptions& options :
       {PlannerOptions{.force_vf = 64}, PlannerOptions{.force_vf = 2, .force_uf = 16}}) {
    EXPECT_EQ(LanesOf(Choose({Scale("i32", kDistance)}, options)), 16u);
  }
}

TEST_F(CandidateSearchTest, PrefersAWidthThatDividesTheDistanceOfADependence) {
  EXPECT_EQ(Choose({Scale("i32", kDistance)}, {.force = true}).vf, ElementCount::getFixed(4));
}

TEST_F(CandidateSearchTest, AnOptionOverrulesAPragmaAndAPragmaTheModel) {
  const Source source = {.body = Scale(), .hints = "forced width=2 interleave=3"};
  EXPECT_EQ(Choose(source).vf, ElementCount::getFixed(2));
  EXPECT_EQ(Choose(source).uf, 3u);
  EXPECT_EQ(Choose(source, {.force_vf = 16}).vf, ElementCount::getFixed(16));
  EXPECT_EQ(Choose(source, {.force_uf = 1}).uf, 1u);
}

TEST_F(CandidateSearchTest, AKnownTripCountBoundsTheLanesAndMayNeedNoTail) {
  const Candidate chosen = Choose({Scale("i8"), "max-trips=16 expected-trips=16"});
  EXPECT_EQ(LanesOf(chosen), 16u);
  EXPECT_EQ(chosen.tail, Tail::kScalar);
  EXPECT_NE(Choose({Scale("i8")}).tail, Tail::kScalar);
}

TEST_F(CandidateSearchTest, TakesTheTailThatIsAskedForWhereItIsLegal) {
  for (const Tail tail : {Tail::kScalar, Tail::kEpilogue, Tail::kFold, Tail::kFoldedEpilogue}) {
    EXPECT_EQ(Choose({Scale()}, {.tail = tail}).tail, tail);
  }
  const Source fill = {"%to = gep inbounds %a, iv<loop> {scale=4}\nstore i32 1, %to"};
  EXPECT_EQ(Choose(fill, {.tail = Tail::kOverlap}).tail, Tail::kOverlap);
  // A second run of an iteration would scale its element twice.
  EXPECT_EQ(Choose({Scale()}, {.tail = Tail::kOverlap}).tail, Tail::kScalar);
}

TEST_F(CandidateSearchTest, SmallCodeGetsOneLoopAndNoUnrolling) {
  const Candidate chosen = Choose({.body = Scale(), .hints = "optimize-size"});
  EXPECT_EQ(chosen.uf, 1u);
  EXPECT_EQ(chosen.tail, Tail::kFold);
}

TEST_F(CandidateSearchTest, ScalableVectorsNeedATargetThatHasThem) {
  EXPECT_FALSE(Choose({Scale()}, {.scalable = true}).vf.isScalable());
  target_.facts.scalable_bits = 128;
  EXPECT_EQ(Choose({Scale()}, {.scalable = true}).vf, ElementCount::getScalable(4));
  for (const PricedCandidate& priced :
       Plan({.body = Scale(), .hints = "scalable=false"}).candidates) {
    EXPECT_FALSE(priced.candidate.vf.isScalable());
  }
}

TEST_F(CandidateSearchTest, PeelsOnlyLongLoopsThatWaitForMemory) {
  auto peels = [&](const std::string& fields) {
    return Choose({Scale(), fields}, {.tail = Tail::kEpilogue}).peel;
  };
  EXPECT_FALSE(peels("expected-trips=100003"));
  target_.adjust = [](const VPRecipe& recipe, Price& price) {
    if (recipe.AccessesMemory()) price.memory = 2;
  };
  EXPECT_TRUE(peels("expected-trips=100003"));
  EXPECT_FALSE(peels("expected-trips=100003 nested"));
  EXPECT_FALSE(peels("max-trips=100"));
}

}  // namespace
}  // namespace vplan
