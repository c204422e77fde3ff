// Checks the dependences of random nests against their addresses, and the solver against isl.

#include "vplan/nest/dependences.h"

#include <isl/ctx.h>
#include <isl/set.h>

#include <algorithm>
#include <map>
#include <random>
#include <string>

#include "gtest/gtest.h"
#include "vplan/nest/guard.h"

namespace vplan::nest {
namespace {

using Point = std::map<Symbol, int64_t>;

constexpr Symbol kCount = 0;
constexpr Symbol kPitch = 1;
constexpr Symbol kFirstIndex = 2;

int64_t ValueAt(const Polynomial& polynomial, const Point& point) {
  int64_t sum = 0;
  for (auto [monomial, term] : polynomial.terms()) {
    for (const Symbol symbol : monomial) term *= point.at(symbol);
    sum += term;
  }
  return sum;
}

class RandomTest : public testing::Test {
 protected:
  int64_t Pick(std::initializer_list<int64_t> values) {
    return values.begin()[random_() % values.size()];
  }

  Polynomial Subscript(const std::vector<Symbol>& indices) {
    Polynomial subscript(Pick({0, 0, 1, -1, 2}));
    subscript =
        subscript + Polynomial(Pick({1, 1, 1, 1, -1, 2}), {indices[random_() % indices.size()]});
    return subscript + Polynomial(Pick({0, 0, 0, 0, 1}), {indices[random_() % indices.size()]});
  }

  // A store and a load in a box or a triangle.
  void Build(Tree& tree, const std::vector<Symbol>& indices) {
    const Polynomial pitch = Pick({0, 1}) ? Of(kPitch) : Polynomial(Pick({9, 40}));
    auto access = [&] {
      const Polynomial row = Subscript(indices);
      return Access{.offset = (row * pitch + Subscript(indices)) * Polynomial(4),
                    .bytes = Pick({4, 4, 4, 8})};
    };
    tree.arrays = {{.written = true}};
    tree.body = {LoadNode(indices.back() + 1, access()), StoreNode(access(), nullptr)};
    for (size_t level = indices.size(); level-- > 0;) {
      const int64_t shape = level == 0 ? 0 : Pick({0, 0, 1, 2});
      const Polynomial outer = Of(indices[level] - 1);
      tree.body = {LoopNode(indices[level], {shape == 1 ? outer : Polynomial()},
                            {shape == 2 ? outer : Of(kCount)}, tree.body)};
    }
  }

  std::mt19937 random_{1};
};

struct Touch {
  std::vector<int64_t> iteration;
  int64_t first;
  int64_t end;
  bool writes;
};

void Trace(const Node& node, Point point, std::vector<int64_t> iteration,
           std::vector<Touch>& touches) {
  if (node.IsAccess()) {
    const int64_t first = ValueAt(node.access.offset, point);
    touches.push_back({iteration, first, first + node.access.bytes, node.Is(Node::Kind::kStore)});
    return;
  }
  iteration.push_back(ValueAt(node.lower.front(), point));
  for (; iteration.back() < ValueAt(node.upper.front(), point); ++iteration.back()) {
    point[node.symbol] = iteration.back();
    for (const Node& child : node.body) Trace(child, point, iteration, touches);
  }
}

std::set<Direction> TrueDirections(const Node& nest, const Point& parameters) {
  std::vector<Touch> touches;
  Trace(nest, parameters, {}, touches);
  std::set<Direction> directions;
  for (size_t later = 0; later < touches.size(); ++later) {
    for (size_t earlier = 0; earlier < later; ++earlier) {
      const Touch& a = touches[earlier];
      const Touch& b = touches[later];
      if (a.end <= b.first || b.end <= a.first || !(a.writes || b.writes) ||
          a.iteration == b.iteration)
        continue;
      Direction direction;
      for (size_t level = 0; level < a.iteration.size(); ++level)
        direction.push_back(std::clamp<int>(b.iteration[level] - a.iteration[level], -1, 1));
      directions.insert(direction);
    }
  }
  return directions;
}

TEST_F(RandomTest, FindsEveryDependenceWhereTheGuardPasses) {
  int passed = 0;
  int exact = 0;
  for (int trial = 0; trial < 600; ++trial) {
    std::vector<Symbol> indices = {kFirstIndex, kFirstIndex + 1};
    if (trial % 4 == 0) indices.push_back(kFirstIndex + 2);
    Tree tree;
    Build(tree, indices);
    if (!CompleteGuard(tree, [](unsigned, unsigned) { return true; })) continue;
    const Point parameters = {{kCount, Pick({3, 5, 6})}, {kPitch, Pick({0, 4, 6, 7, 8, 30, 30})}};
    if (std::ranges::any_of(tree.guard.inequalities,
                            [&](const Polynomial& test) { return ValueAt(test, parameters) < 0; }))
      continue;
    const auto claimed = DirectionsOf(tree.body.front(), indices, FactsOf(tree.guard));
    const auto actual = TrueDirections(tree.body.front(), parameters);
    ASSERT_TRUE(std::ranges::includes(claimed, actual)) << "trial " << trial;
    ++passed;
    exact += claimed == actual;
  }
  EXPECT_GT(passed, 250);
  EXPECT_GT(exact, passed / 2);
}

TEST_F(RandomTest, SolvesAsIslDoes) {
  isl_ctx* context = isl_ctx_alloc();
  int empty = 0;
  int proved = 0;
  for (int trial = 0; trial < 1000; ++trial) {
    Inequalities system;
    std::string text = "{ [x0, x1, x2, x3] : 0 = 0";
    for (int64_t rows = Pick({4, 6, 8, 10}); rows > 0; --rows) {
      Polynomial row(Pick({-3, -1, 0, 0, 1, 5}));
      text += " and 0 <= " + std::to_string(row.ConstantTerm());
      for (Symbol unknown = 0; unknown < 4; ++unknown) {
        const int64_t factor = Pick({0, 0, 0, 1, 1, -1, -1, 2, -3});
        row = row + Polynomial(factor, {unknown});
        text += " + (" + std::to_string(factor) + " * x" + std::to_string(unknown) + ")";
      }
      system.push_back(row);
    }
    isl_set* set = isl_set_read_from_str(context, (text + " }").c_str());
    const isl_bool is_empty = isl_set_is_empty(set);
    isl_set_free(set);
    ASSERT_NE(is_empty, isl_bool_error) << text;
    ASSERT_TRUE(MayHold(system) || is_empty) << text;
    empty += is_empty;
    proved += !MayHold(system);
  }
  isl_ctx_free(context);
  EXPECT_GT(empty, 200);
  EXPECT_GT(proved, empty * 9 / 10);
}

}  // namespace
}  // namespace vplan::nest
