// Holds the dependence graph of random loops against the addresses that they really touch.

#include <map>
#include <random>
#include <string>

#include "gtest/gtest.h"
#include "llvm/IR/LLVMContext.h"
#include "llvm/Support/FormatVariadic.h"
#include "vplan/analysis/dependences.h"
#include "vplan/interp/samples.h"
#include "vplan/text/parser.h"

namespace vplan {
namespace {

using Pair = std::pair<const VPRecipe*, const VPRecipe*>;

// `--gtest_shuffle --gtest_repeat=N` gives other loops in each round.
class LoopMaker {
 public:
  // With `plain`, all accesses have one base and one constant stride.
  std::string Make(bool plain) {
    stride_ = Between(-12, 12);
    std::string body;
    for (int i = 0, count = Between(2, 4); i < count; ++i) body += Access(i, plain);
    return llvm::formatv(R"(plan p {{
        phase predicated
        live-in %a, %b : ptr
        live-in %n, %s : i64
        live-in %k : i8
        entry:
        <x1> loop: kind=vector max-trips={0} {{
          body:
            iterate 0, %n
            {1}
            branch-on-count iv<loop>, vtc<loop>
        }
        exit:
          leave
      })",
                         Pick({0, 0, 0, 3, 6}), body);
  }

  int Between(int low, int high) { return low + static_cast<int>(random_() % (high - low + 1)); }

 private:
  template <typename T>
  T Pick(std::initializer_list<T> choices) {
    return choices.begin()[random_() % choices.size()];
  }

  // Defines `%i<id>`, an i64.
  std::string Index(int id, bool plain) {
    const char* flags = Pick({"", "nsw", "nuw"});
    switch (plain ? 0 : Between(0, 5)) {
      case 1:
        return llvm::formatv("%i{0} = mul iv<loop>, %s\n", id);
      case 2:
        return llvm::formatv("%i{0} = and iv<loop>, {1}\n", id, Pick({1, 3, 6}));
      case 3:
      case 4:
        // It may wrap, unless the flags say otherwise.
        return llvm::formatv(
            "%c{0} = induction {1} {2}, i8 {3}, iv<loop> : i8\n"
            "%d{0} = {4} {5} %c{0}, {6}\n%i{0} = {7} %d{0} : i64\n",
            id, flags, Pick({"%k", "i8 120", "i8 -6"}), Pick({1, 1, -1, 64}),
            Pick({"add", "add", "sub", "mul", "shl"}), Pick({"", flags}), Between(1, 3),
            Pick({"sext", "zext", "zext nneg"}));
      default:
        return llvm::formatv("%i{0} = induction 0, {1}, iv<loop> : i64\n", id, stride_);
    }
  }

  std::string Access(int id, bool plain) {
    const char* type = Pick({"i8", "i16", "i32", "i64"});
    std::string text = Index(id, plain);
    text += llvm::formatv("%p{0} = gep {1}, %i{0}\n%q{0} = gep %p{0}, {2}\n", id,
                          plain || Between(0, 3) > 0 ? "%a" : "%b", Between(-20, 20));
    if (Between(0, 1) == 0) {
      return text + llvm::formatv("store {1} 1, %q{0} {{align=1}\n", id, type).str();
    }
    return text + llvm::formatv("%x{0} = load %q{0} {{align=1} : {1}\n", id, type).str();
  }

  std::mt19937_64 random_{static_cast<uint64_t>(
      GTEST_FLAG_GET(shuffle) ? testing::UnitTest::GetInstance()->random_seed() : 1)};
  int stride_ = 0;
};

// For each ordered pair of different accesses that meet in a byte, the fewest iterations between.
class Enumerator : public RunObserver {
 public:
  bool BeforeIteration(const VPRegionBlock& loop, uint64_t iteration) override {
    if (iteration == 0) touches_.clear();
    iteration_ = iteration;
    return true;
  }

  void BeforeAccess(const VPRecipe& recipe, uint64_t address, Memory& memory) override {
    for (int64_t i = 0; i < cast<VPMemoryRecipe>(recipe).element_bytes(); ++i) {
      auto& latest = touches_[address + i];
      for (auto [earlier, iteration] : latest) {
        if (earlier == &recipe || !(earlier->MayWrite() || recipe.MayWrite())) continue;
        uint64_t& distance = distances.try_emplace({earlier, &recipe}, UINT64_MAX).first->second;
        distance = std::min(distance, iteration_ - iteration);
      }
      latest[&recipe] = iteration_;
    }
  }

  std::map<Pair, uint64_t> distances;

 private:
  std::map<uint64_t, std::map<const VPRecipe*, uint64_t>> touches_;
  uint64_t iteration_ = 0;
};

class DependencesPropertyTest : public testing::Test {
 protected:
  std::unique_ptr<VPlan> Parse(const std::string& text) {
    auto plan = ParsePlan(text, context_);
    EXPECT_TRUE(plan.ok()) << plan.status();
    return plan.ok() ? std::move(*plan) : nullptr;
  }

  llvm::LLVMContext context_;
  LoopMaker maker_;
};

TEST_F(DependencesPropertyTest, NoDependenceIsMissedOrTakenForFarther) {
  size_t met = 0;
  for (int round = 0; round < 100; ++round) {
    const std::string text = maker_.Make(/*plain=*/false);
    SCOPED_TRACE(text);
    const std::unique_ptr<VPlan> plan = Parse(text);
    ASSERT_TRUE(plan);
    Enumerator real;
    Interpreter interpreter(*plan);
    for (const Sample& sample : GenerateSamples(*plan, 4, 1, round).samples) {
      interpreter.Run(sample.inputs, &real);
    }
    const DependenceGraph graph(*plan->VectorLoops().front());
    const std::vector<Dependence> edges = *graph.Edges();
    for (auto [pair, distance] : real.distances) {
      ++met;
      EXPECT_TRUE(llvm::any_of(edges,
                               [&](const Dependence& edge) {
                                 if (pair == Pair(edge.source, edge.sink))
                                   return edge.distance.value_or(0) <= distance;
                                 return pair == Pair(edge.sink, edge.source) && !edge.distance;
                               }))
          << "a dependence at distance " << distance;
      EXPECT_TRUE(distance > 0 ||
                  graph.MayOverlap(graph.AccessOf(pair.first), graph.AccessOf(pair.second)));
    }
  }
  EXPECT_GT(met, 100);
}

TEST_F(DependencesPropertyTest, ConstantStridesGiveExactlyTheRealDistances) {
  for (int round = 0; round < 300; ++round) {
    const std::string text = maker_.Make(/*plain=*/true);
    SCOPED_TRACE(text);
    const std::unique_ptr<VPlan> plan = Parse(text);
    ASSERT_TRUE(plan);
    Enumerator real;
    Interpreter(*plan).Run(GenerateSimpleSample(*plan, 50)->inputs, &real);
    std::map<Pair, uint64_t> claimed;
    const std::vector<Dependence> edges = *DependenceGraph(*plan->VectorLoops().front()).Edges();
    for (const Dependence& edge : edges) claimed[{edge.source, edge.sink}] = edge.distance.value();
    EXPECT_EQ(claimed, real.distances);
  }
}

}  // namespace
}  // namespace vplan
