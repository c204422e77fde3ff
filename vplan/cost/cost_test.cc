#include "vplan/cost/cost.h"

#include "gtest/gtest.h"
#include "llvm/IR/LLVMContext.h"
#include "vplan/target/fake_target.h"
#include "vplan/text/parser.h"

namespace vplan {
namespace {

// A loop by its parts, as plan text. "$" stands for the type of 32-bit integers in its lanes, and
// in a vector loop "&" for the number of its stage.
struct Loop {
  std::string body;
  std::string fields;
  unsigned vf = 8;  // Of a vector loop.
};

constexpr char kCopy[] = R"(
  %x = load %b : $
  store %x, %a)";

constexpr char kLiveIns[] = R"(
  live-in %a, %b : ptr
  live-in %n : i64
  live-in %k : i32
  live-in %c : i1
)";

std::string Replace(std::string text, char mark, const std::string& replacement) {
  while (text.find(mark) != std::string::npos) text.replace(text.find(mark), 1, replacement);
  return text;
}

// `count` copies of `line`, with "#" standing for the number of each and "^" for the next.
std::string Repeat(int count, const std::string& line) {
  std::string text;
  for (int i = 0; i < count; ++i) {
    text += "\n" + Replace(Replace(line, '#', std::to_string(i)), '^', std::to_string(i + 1));
  }
  return text;
}

class CostTest : public testing::Test {
 protected:
  PlanCost Scalar(const Loop& loop) {
    const std::string text = "entry:\n<x1> loop: " + loop.fields + " {\nbody:\n" + loop.body + R"(
          %done = icmp eq iv<loop>, %n
          %exit = counted %done, %n, true
          loop-until %exit
      })";
    return PriceScalarPlan(*Parse(Replace(text, '$', "i32")), target_);
  }

  // The plan of these stages, behind `guards`, with a scalar copy loop for the rest.
  PlanCost Stages(const std::vector<Loop>& stages, const std::string& guards = "") {
    std::string text = "phase vector\nentry:\nguards:" + guards;
    for (const auto [index, loop] : llvm::enumerate(stages)) {
      const std::string vf = std::to_string(loop.vf);
      const std::string stage = "\nbefore&:\n%start& = broadcast %k : $\n<x1> loop&: kind=vector " +
                                ("widened vf=" + vf + " " + loop.fields) +
                                " {\nbody&:\niterate 0, %n" + loop.body +
                                "\nbranch-on-count iv<loop&>, vtc<loop&>\n}\nafter&:";
      text += Replace(Replace(stage, '$', "<" + vf + " x i32>"), '&', std::to_string(index));
    }
    return PriceVectorPlan(*Parse(text), target_, Scalar({kCopy}));
  }
  PlanCost Vector(const Loop& loop, const std::string& guards = "") {
    return Stages({loop}, guards);
  }

 private:
  std::unique_ptr<VPlan> Parse(const std::string& blocks) {
    const std::string text = std::string("plan {") + kLiveIns + blocks + "\nexit:\nleave\n}";
    auto plan = ParsePlan(text, context_);
    EXPECT_TRUE(plan.ok()) << plan.status() << "\n" << text;
    return std::move(plan).value();
  }

  llvm::LLVMContext context_;
  FakeTarget target_;
};

TEST_F(CostTest, IndependentWorkCostsThroughputAlone) {
  const PlanCost small = Scalar({kCopy});
  const PlanCost large = Scalar({kCopy + Repeat(8, "%y# = add %x, %k")});
  EXPECT_GT(large.throughput, small.throughput);
  EXPECT_EQ(large.latency, small.latency);
  EXPECT_GT(large.total, small.total);
}

TEST_F(CostTest, OnlyTheChainThroughAPhiCostsLatency) {
  const std::string chain = Repeat(8, "%s^ = add %s#, %k");
  const PlanCost carried = Scalar({"%s0 = loop-phi %k, %s8" + chain});
  const PlanCost apart = Scalar({"%s0 = load %b : i32" + chain});
  EXPECT_DOUBLE_EQ(carried.latency, 8);
  EXPECT_DOUBLE_EQ(apart.latency, 1);
  EXPECT_DOUBLE_EQ(carried.iteration(), carried.latency);
  EXPECT_GT(carried.total, apart.total);
}

TEST_F(CostTest, AChainThroughTwoPhisSpansTwoIterations) {
  const std::string phis = "%s0 = loop-phi %k, %held\n%held = loop-phi %k, %s8";
  EXPECT_DOUBLE_EQ(Scalar({phis + Repeat(8, "%s^ = add %s#, %k")}).latency, 4);
}

TEST_F(CostTest, ABranchWeighsItsWorkAndIsMissedMostWhenEven) {
  auto taken = [&](const std::string& thousandths) {
    return Scalar(
        {"branch %c {likelihood=" + thousandths + "}\n-> then, join\nthen:" + kCopy + "\njoin:"});
  };
  EXPECT_LT(taken("100").throughput, taken("900").throughput);
  EXPECT_NEAR(taken("100").penalties, taken("900").penalties, 1e-9);
  EXPECT_GT(taken("500").penalties, taken("900").penalties);
}

TEST_F(CostTest, AChildLoopCountsOnceForEachOfItsIterations) {
  auto nest = [&](const std::string& fields) {
    return Scalar({"<x1> child: " + fields + " {\ninner:" + kCopy + "\nloop-until %c\n}\nafter:"})
        .throughput;
  };
  const double ten_more = nest("expected-trips=20") - nest("expected-trips=10");
  EXPECT_GT(ten_more, 0);
  EXPECT_NEAR(nest("expected-trips=30") - nest("expected-trips=20"), ten_more, 1e-9);
  EXPECT_EQ(nest("max-trips=2"), nest("expected-trips=2"));
}

TEST_F(CostTest, ShortLoopsPayMoreForEachIteration) {
  EXPECT_GT(Scalar({kCopy, "expected-trips=3"}).total, Scalar({kCopy, "expected-trips=999"}).total);
  EXPECT_GT(Scalar({kCopy, "max-trips=8"}).total, Scalar({kCopy}).total);
  EXPECT_GT(Scalar({kCopy, "ragged"}).total, Scalar({kCopy}).total);
}

TEST_F(CostTest, FiguresAreForOneIterationOfTheSource) {
  const PlanCost four = Vector({.body = kCopy, .vf = 4});
  const PlanCost eight = Vector({.body = kCopy, .vf = 8});
  EXPECT_DOUBLE_EQ(four.throughput, 2 * eight.throughput);
  EXPECT_DOUBLE_EQ(four.latency, 2 * eight.latency);
  EXPECT_LT(eight.total, Scalar({kCopy}).total);
}

TEST_F(CostTest, AVeryLongLoopCostsItsSteadyState) {
  const PlanCost cost = Vector({kCopy, "expected-trips=1000000"});
  EXPECT_GT(cost.total, cost.iteration());
  EXPECT_NEAR(cost.total, cost.iteration(), cost.iteration() / 100);
}

TEST_F(CostTest, ALoopShorterThanAVectorGainsNothing) {
  EXPECT_GT(Vector({kCopy, "expected-trips=7"}).total, Scalar({kCopy, "expected-trips=7"}).total);
  EXPECT_LT(Vector({kCopy, "expected-trips=8"}).total, Scalar({kCopy, "expected-trips=8"}).total);
}

TEST_F(CostTest, GuardsRaiseTheBreakEvenPointButNotTheSteadyState) {
  const PlanCost plain = Vector({kCopy});
  const PlanCost guarded = Vector({kCopy}, Repeat(60, "%test# = icmp ult %a, %b"));
  EXPECT_EQ(guarded.iteration(), plain.iteration());
  EXPECT_GT(guarded.total, plain.total);
  EXPECT_GT(guarded.min_trips, plain.min_trips);
}

TEST_F(CostTest, AGuardThatMayFailTakesFromTheGain) {
  auto total = [&](const std::string& attributes) {
    return Vector({kCopy}, "\n%holds = guard %c " + attributes).total;
  };
  EXPECT_LT(total(""), total("{likelihood=600}"));
  EXPECT_LT(total("{likelihood=600}"), total("{likelihood=100}"));
  EXPECT_GT(total("{likelihood=0}"), Scalar({kCopy}).total);
}

TEST_F(CostTest, ASearchThatTendsToEndSoonGainsLess) {
  auto gain = [&](const std::string& fields) {
    return Scalar({kCopy, fields}).total / Vector({kCopy, fields}).total;
  };
  EXPECT_LT(gain("exit-chance=300"), gain("exit-chance=10"));
  EXPECT_LT(gain("exit-chance=300"), gain(""));
}

TEST_F(CostTest, MoreCodeCountsAgainstAPlan) {
  const PlanCost small = Vector({kCopy});
  const PlanCost large = Vector({kCopy + Repeat(100, "%y# = add %x, %x")});
  EXPECT_GT(small.bulk, 1);
  EXPECT_GT(large.size, small.size + 50);
  EXPECT_GT(large.score() / large.total, small.score() / small.total);
}

TEST_F(CostTest, ALosingPlanLeavesShortLoopsToTheScalarOne) {
  const PlanCost losing = Vector({kCopy + Repeat(100, "%y# = add %x, %x")});
  EXPECT_GT(losing.total, Scalar({kCopy}).total);
  EXPECT_GT(losing.min_trips, 32u);
}

TEST_F(CostTest, AFoldedTailSparesTheScalarRest) {
  EXPECT_LT(Vector({kCopy, "folded expected-trips=15"}).total,
            Vector({kCopy, "expected-trips=15"}).total);
  EXPECT_EQ(Vector({kCopy, "folded expected-trips=16"}).total,
            Vector({kCopy, "expected-trips=16"}).total);
}

TEST_F(CostTest, AnEpiloguePaysOnlyIfIterationsAreLeftForIt) {
  constexpr char kStageCopy[] = "\n%x& = load %b : $\nstore %x&, %a";
  auto saving = [&](const std::string& fields) {
    const Loop main = {kStageCopy, fields, 32};
    const PlanCost both = Stages({main, {kStageCopy, "", 8}});
    EXPECT_EQ(both.iteration(), Vector(main).iteration());
    return Vector(main).total - both.total;
  };
  EXPECT_GT(saving("expected-trips=56"), 0);
  EXPECT_LE(saving("expected-trips=64"), 0);
}

TEST_F(CostTest, ValuesSpillOnceTheyOutnumberTheRegisters) {
  auto live_at_once = [&](int count) {
    return Vector({Repeat(count, "%x# = load %b : $") + Repeat(count, "store %x#, %a")}).penalties;
  };
  const int registers = FakeTarget().machine().vector_registers;
  EXPECT_EQ(live_at_once(registers), 0);
  EXPECT_GT(live_at_once(registers + 1), 0);
  EXPECT_GT(live_at_once(2 * registers), live_at_once(registers + 1));
  EXPECT_EQ(Vector({Repeat(2 * registers, "%x# = load %b : $\nstore %x#, %a")}).penalties, 0);
}

TEST_F(CostTest, ALoadThatStraddlesTwoRecentStoresWaits) {
  auto delayed_by = [&](int distance) {
    return Vector({R"(
        %from = induction %a, 4, iv<loop&>
        %ahead = induction %delayed, 4, iv<loop&>
        %x = load %from : $
        store %x, %ahead)",
                   "max-lanes=" + std::to_string(distance)},
                  "\n%delayed = gep %a, " + std::to_string(distance) + " {scale=4}")
        .penalties;
  };
  EXPECT_GT(delayed_by(9), delayed_by(8));
  EXPECT_LT(delayed_by(65), delayed_by(9));
}

TEST_F(CostTest, AMaskedStoreHoldsUpTheNextLoads) {
  const std::string test = "\n%x = load %b : $\n%m = icmp slt %x, %start&\n";
  EXPECT_GT(Vector({test + "store %x, %a if %m"}).penalties,
            Vector({test + "store %x, %a"}).penalties);
}

TEST_F(CostTest, StoresCostMoreWhenTheyAlternateBetweenArrays) {
  const std::string walks = "\n%p = induction %a, 4, iv<loop&>\n%q = induction %b, 4, iv<loop&>";
  const std::string to_p = "\nstore %start&, %p";
  const std::string to_q = "\nstore %start&, %q";
  EXPECT_GT(Vector({walks + to_p + to_q + to_p + to_q}).penalties,
            Vector({walks + to_p + to_p + to_q + to_q}).penalties);
}

}  // namespace
}  // namespace vplan
