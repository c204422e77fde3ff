#include "vplan/interp/samples.h"

#include <set>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "llvm/IR/LLVMContext.h"
#include "vplan/interp/difference.h"
#include "vplan/text/parser.h"

namespace vplan {
namespace {

using ::testing::Contains;
using ::testing::HasSubstr;
using ::testing::IsSupersetOf;

class SamplesTest : public testing::Test {
 protected:
  // Also checks that each sample replays within its objects.
  void Generate(const std::string& declarations, const std::string& entry, const std::string& body,
                const std::string& facts = "") {
    auto plan = ParsePlan("plan p {\nlive-in %a, %b : ptr\nlive-in %n : i64\n" + declarations +
                              "\nentry:\n" + entry + "\n<x1> loop: " + facts + " {\nbody:\n" +
                              body + "\n}\nexit:\nleave\n}\n",
                          context_);
    ASSERT_TRUE(plan.ok()) << plan.status();
    plan_ = std::move(*plan);
    set_ = GenerateSamples(*plan_, 16);
    for (const Sample& sample : set_.samples) {
      const Outcome replay = Interpreter(*plan_).Run(sample.inputs);
      ASSERT_EQ(replay.end, Outcome::End::kLeft) << replay.problem;
      EXPECT_EQ(FindDifference(sample.outcome, replay, false), std::nullopt);
    }
  }

  // A loop of `%n + 1` iterations, in which `%pa` and `%pb` walk the arrays.
  void GenerateCounted(const std::string& work, const std::string& declarations = "",
                       const std::string& facts = "", const std::string& phis = "") {
    Generate(declarations, "",
             phis + "\n%pa = gep inbounds %a, iv<loop> {scale=4}\n" +
                 "%pb = gep inbounds %b, iv<loop> {scale=4}\n" + work +
                 "\n%done = icmp eq iv<loop>, %n\n%exit = counted %done, %n, "
                 "true\nloop-until %exit",
             facts);
  }

  std::set<uint64_t> Trips() const {
    std::set<uint64_t> trips;
    for (const Sample& sample : set_.samples) trips.insert(sample.trips);
    return trips;
  }

  static uint64_t Value(const Sample& sample, const std::string& name) {
    return sample.inputs.live_ins.at(name).AsUnsigned();
  }

  // From `%b` to `%a`, in the samples where they share an object.
  std::set<int64_t> Distances() const {
    std::set<int64_t> distances;
    for (const Sample& sample : set_.samples) {
      if (sample.overlaps) distances.insert(Value(sample, "%a") - Value(sample, "%b"));
    }
    return distances;
  }

  llvm::LLVMContext context_;
  std::unique_ptr<VPlan> plan_;
  SampleSet set_;
};

constexpr char kCopy[] = "%x = load %pb {alias-class=1} : i32\nstore %x, %pa {alias-class=0}";

TEST_F(SamplesTest, CoversTripCountsAndDistancesAroundTheLanes) {
  GenerateCounted(kCopy);
  EXPECT_THAT(Trips(), IsSupersetOf({1, 15, 16, 17, 31, 32}));
  EXPECT_THAT(Distances(), IsSupersetOf({-64, -60, -4, 0, 4, 60, 64}));
}

TEST_F(SamplesTest, ObjectsEndWhereTheLoopDoes) {
  GenerateCounted(kCopy);
  const Sample& sample = set_.samples.front();
  const Memory::Object* object = sample.inputs.memory.ObjectNear(Value(sample, "%a"));
  EXPECT_EQ(object->begin, Value(sample, "%a"));
  EXPECT_EQ(object->end, object->begin + 4 * sample.trips);
}

TEST_F(SamplesTest, KeepsTheFactsOfThePlan) {
  GenerateCounted(kCopy, "disjoint 0 from 1", "max-trips=20");
  EXPECT_TRUE(Distances().empty());
  EXPECT_EQ(*Trips().rbegin(), 20);
  GenerateCounted(kCopy, "", "parallel");
  EXPECT_THAT(Distances(), Contains(0));
  EXPECT_THAT(Distances(), testing::Not(Contains(4)));
}

TEST_F(SamplesTest, DropsInputsOnWhichACountIsWrong) {
  Generate("", "",
           "%done = icmp eq iv<loop>, 3\n%exit = counted %done, %n, "
           "true\nloop-until %exit");
  for (const Sample& sample : set_.samples) EXPECT_EQ(Value(sample, "%n"), 3);
  EXPECT_THAT(set_.last_failure, HasSubstr("trip count"));
}

TEST_F(SamplesTest, SolvesForARangeOfPointers) {
  Generate("",
           "%x = ptrtoint %a : i64\n%y = ptrtoint %b : i64\n%bytes = sub %y, %x\n"
           "%less = sub %bytes, 12\n%count = udiv %less, 12",
           "%p = loop-phi %a, %next\nstore i32 1, %p\n%next = gep inbounds %p, 12\n"
           "%done = icmp eq %next, %b\n%exit = counted %done, %count, "
           "true\nloop-until %exit");
  EXPECT_THAT(Trips(), IsSupersetOf({15, 16, 17}));
}

TEST_F(SamplesTest, ALongChainToACountNeedsNoDeepStack) {
  constexpr int kLength = 100'000;
  std::string chain = "%c0 = and %n, 7\n";
  for (int i = 0; i < kLength; ++i) {
    chain += "%c" + std::to_string(i + 1) + " = freeze %c" + std::to_string(i) + "\n";
  }
  Generate("", chain + "%count = freeze %c" + std::to_string(kLength),
           "%done = icmp eq iv<loop>, %count\n%exit = counted %done, %count, true\n"
           "loop-until %exit");
  EXPECT_FALSE(set_.samples.empty());
}

TEST_F(SamplesTest, FollowsIndicesAndPointersFromMemory) {
  GenerateCounted(
      "%i = load %pa : i32\n%wide = sext %i : i64\n%slot = gep inbounds %b, "
      "%wide {scale=8}\n"
      "%row = load %slot : ptr\n%x = load %row : i32\n%y = udiv i32 7, "
      "%x\nstore %y, %row");
  EXPECT_THAT(Trips(), IsSupersetOf({16, 17}));
}

TEST_F(SamplesTest, KeepsASearchGoingUpToAPageEnd) {
  Generate("", "",
           "%pa = gep inbounds %a, iv<loop>\n%pb = gep inbounds %b, iv<loop>\n"
           "%x = load %pa : i8\n%y = load %pb : i8\n%differ = icmp ne %x, "
           "%y\nloop-until %differ");
  EXPECT_THAT(Trips(), IsSupersetOf({15, 16, 17, 32}));
  EXPECT_TRUE(llvm::any_of(set_.samples, [](const Sample& sample) {
    return sample.inputs.memory.ObjectNear(Value(sample, "%a"))->end % kPageBytes == 0;
  }));
}

TEST_F(SamplesTest, GivesRowsLengths) {
  GenerateCounted(R"(
      %first = load %pa : i32
      %pe = gep inbounds %pa, 4
      %end = load %pe : i32
      %some = icmp slt %first, %end
      branch %some
      -> before, join
    before:
    <x1> row: {
      inner:
        %k = loop-phi %first, %k.next
        %wide = sext %k : i64
        %at = gep inbounds %b, %wide {scale=4}
        store %k, %at
        %k.next = add nsw %k, 1
        %last = icmp eq %k.next, %end
        loop-until %last
    }
    after:
    join:)");
  EXPECT_THAT(Trips(), IsSupersetOf({16, 17}));
}

TEST_F(SamplesTest, ASafeLoadHasItsBytesInEveryIteration) {
  GenerateCounted(
      "branch false\n-> never, join\nnever:\n%q = gep %a, iv<loop> {scale=40}\n"
      "%x = load safe %q : i32\njoin:");
  ASSERT_FALSE(set_.samples.empty());
  for (const Sample& sample : set_.samples) {
    const uint64_t a = Value(sample, "%a");
    EXPECT_EQ(sample.inputs.memory.ObjectNear(a)->end, a + 40 * (sample.trips - 1) + 4);
  }
}

TEST_F(SamplesTest, TellsExactSumsFromOthers) {
  auto exact_and_long = [](const Sample& sample) { return sample.exact && sample.trips >= 16; };
  const std::string phi = "%sum = loop-phi float 0.0, %next";
  GenerateCounted("%x = load %pa : float\n%next = fadd reassoc %sum, %x", "", "", phi);
  EXPECT_TRUE(llvm::any_of(set_.samples, exact_and_long));
  EXPECT_FALSE(llvm::all_of(set_.samples, std::mem_fn(&Sample::exact)));
  GenerateCounted("%next = fadd reassoc %sum, 0.1", "", "", phi);
  EXPECT_FALSE(llvm::any_of(set_.samples, exact_and_long));
  GenerateCounted("%next = fadd %sum, 0.1", "", "", phi);
  EXPECT_TRUE(llvm::all_of(set_.samples, std::mem_fn(&Sample::exact)));
}

TEST_F(SamplesTest, SaysWhyThereAreNone) {
  GenerateCounted("%x = udiv %n, 0");
  EXPECT_TRUE(set_.samples.empty());
  EXPECT_EQ(set_.last_failure, "division by zero");
}

TEST_F(SamplesTest, DescribesASimpleSample) {
  GenerateCounted(kCopy);
  const std::optional<Sample> sample = GenerateSimpleSample(*plan_, 2);
  ASSERT_TRUE(sample);
  EXPECT_THAT(DescribeInputs(*plan_, sample->inputs),
              testing::AllOf(HasSubstr("%n = 1\n"), HasSubstr("8 bytes at 0x")));
}

}  // namespace
}  // namespace vplan
