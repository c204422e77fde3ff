#include "vplan/interp/nests/check_tree.h"

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/LLVMContext.h"

namespace vplan::nest {
namespace {

using ::testing::HasSubstr;

// Nests over the floats `a`, which is written, and `b`. Both have rows of `n`.
class CheckTreeTest : public testing::Test {
 protected:
  CheckTreeTest() {
    tree_.arrays = {{.base = Handle("a"), .written = true}, {.base = Handle("b")}};
    names_.parameters[n_] = "n";
  }

  llvm::Value* Handle(const char* name) {
    llvm::Value* handle = llvm::ConstantFP::get(real_, static_cast<double>(names_.values.size()));
    names_.values[handle] = name;
    return handle;
  }
  Access At(unsigned array, const Polynomial& row, const Polynomial& column) const {
    return {.array = array,
            .offset = (row * Of(n_) + column) * Polynomial(4),
            .type = real_,
            .bytes = 4};
  }
  const Expr* Add(const Expr* a, const Expr* b) {
    return tree_.Add(
        {.kind = Expr::Kind::kOperation, .type = real_, .operands = {a, b}, .source = plus_});
  }
  Node For(Symbol index, Nodes body, Schedule schedule = {}) const {
    return LoopNode(index, {Polynomial()}, {Of(n_)}, std::move(body), std::move(schedule));
  }
  // a[i][j] = a[i + down][j + right] + b[i][j]
  Nodes Update(int64_t down, int64_t right) {
    const Symbol old = tree_.NewSymbol();
    return {LoadNode(old, At(0, Of(i_) + Polynomial(down), Of(j_) + Polynomial(right))),
            StoreNode(At(0, Of(i_), Of(j_)),
                      Add(tree_.Variable(old, real_), tree_.Load(At(1, Of(i_), Of(j_)))))};
  }
  // a[0][0] += b[0][column], for each j
  Nodes Sum(const Polynomial& column) {
    const Symbol old = tree_.NewSymbol();
    return {For(j_, {LoadNode(old, At(0, {}, {})),
                     StoreNode(At(0, {}, {}),
                               Add(tree_.Variable(old, real_), tree_.Load(At(1, {}, column))))})};
  }

  // Empty if the two do the same.
  std::string Compare(Nodes as_written, Nodes reshaped) {
    const History history = {
        .versions = {{.body = std::move(as_written)}, {.body = std::move(reshaped)}},
        .chosen = 1,
        .arrays = tree_.arrays,
        .guard = {.parameters = {n_}, .parameter_bits = 20, .inequalities = inequalities_}};
    const TreeVerdict verdict = CheckVersions(history, names_);
    EXPECT_TRUE(verdict.checked);
    EXPECT_EQ(verdict.wrong.has_value(), !verdict.difference.empty());
    return verdict.difference;
  }

  static constexpr Schedule::Kind kLanes = Schedule::Kind::kLanes;

  llvm::LLVMContext context_;
  llvm::Type* real_ = llvm::Type::getFloatTy(context_);
  Names names_;
  llvm::Value* plus_ = Handle("+");
  Tree tree_;
  const Symbol n_ = tree_.NewSymbol();
  const Symbol i_ = tree_.NewSymbol();
  const Symbol j_ = tree_.NewSymbol();
  Inequalities inequalities_;
};

TEST_F(CheckTreeTest, TellsALegalInterchangeFromOneThatTurnsADependence) {
  auto interchanged = [&](const Nodes& body) {
    return Compare({For(i_, {For(j_, body)})}, {For(j_, {For(i_, body)})});
  };
  EXPECT_EQ(interchanged(Update(-1, 0)), "");
  EXPECT_THAT(interchanged(Update(-1, 1)), HasSubstr("of 'a' gets another value, with n = "));
}

TEST_F(CheckTreeTest, RunsATileInLockstep) {
  auto tiled = [&](const Nodes& body) {
    return Compare({For(i_, {For(j_, body)})},
                   {For(i_, {For(j_, body, {kLanes, 8})}, {Schedule::Kind::kRows, 3})});
  };
  EXPECT_EQ(tiled(Update(0, 0)), "");
  EXPECT_NE(tiled(Update(0, -1)), "");
  EXPECT_NE(tiled(Update(-2, 0)), "");
}

TEST_F(CheckTreeTest, SeesASumInAnotherOrder) {
  EXPECT_EQ(Compare(Sum(Of(j_)), Sum(Of(j_))), "");
  EXPECT_NE(Compare(Sum(Of(j_)), Sum(Below(Of(j_), Of(n_)))), "");
}

TEST_F(CheckTreeTest, HoldsALoopToItsClaimOfIndependence) {
  Nodes claims = Sum(Of(j_));
  claims.front().independent = true;
  EXPECT_NE(Compare(Sum(Of(j_)), claims), "");
}

TEST_F(CheckTreeTest, SeesAnAccessThatTheSourceDoesNotMake) {
  const Nodes source = Sum(Of(j_));
  const Symbol old = tree_.NewSymbol();
  Nodes more = source;
  more.push_back(LoadNode(old, At(0, {}, Polynomial(7))));
  EXPECT_THAT(Compare(source, more), HasSubstr("it loads byte 28 of 'a'"));
  more.push_back(StoreNode(more.back().access, tree_.Variable(old, real_)));
  EXPECT_THAT(Compare(source, more), HasSubstr("which the source leaves alone"));
}

TEST_F(CheckTreeTest, ReachesCountsThatOverflowScratchSpace) {
  const Access place = tree_.Scratch(real_, Of(j_), 128);
  const Expr* value = tree_.Load(At(1, {}, Of(j_)));
  const Nodes direct = {For(j_, {StoreNode(At(0, {}, Of(j_)), value)})};
  const Nodes packed = {For(j_, {StoreNode(place, value)}),
                        For(j_, {StoreNode(At(0, {}, Of(j_)), tree_.Load(place))})};
  EXPECT_THAT(Compare(direct, packed), HasSubstr("byte 512 of 512 bytes of scratch space"));
  // No such count passes this guard.
  inequalities_ = {Polynomial(128) - Of(n_)};
  EXPECT_EQ(Compare(direct, packed), "");
  EXPECT_THAT(Compare(direct, {packed.back()}), HasSubstr("gets another value"));
}

}  // namespace
}  // namespace vplan::nest
