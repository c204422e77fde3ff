// The laws of each family, on random constants. The builder folds those, so equal numbers are one
// value.

#include "passes/support/families.h"

#include <random>

#include "gtest/gtest.h"
#include "llvm/IR/LLVMContext.h"

namespace vplan {
namespace {

class FamiliesTest : public testing::Test {
 protected:
  VPValue* Between(int64_t low, int64_t high) {
    return plan_.GetInt(type_, std::uniform_int_distribution(low, high)(random_));
  }
  VPValue* Number() { return Between(INT32_MIN, INT32_MAX); }
  VPValue* Small() { return Between(-100, 100); }
  VPValue* SmallOrNone() { return Chance() ? Small() : nullptr; }
  bool Chance() { return random_() % 2; }

  void CheckLaws(const Family& family, llvm::function_ref<Element()> element,
                 llvm::function_ref<VPValue*()> state) {
    auto apply = [&](const Element& f, VPValue* s) { return family.Apply(f, s, builder_); };
    auto join = [&](const Element& f, const Element& g) { return family.Compose(f, g, builder_); };
    for (int round = 0; round < 2000; ++round) {
      const Element f = element();
      const Element g = element();
      const Element h = element();
      VPValue* s = state();
      VPValue* in_turn = apply(h, apply(g, apply(f, s)));
      ASSERT_TRUE(AsInteger(in_turn));
      ASSERT_EQ(apply(join(join(f, g), h), s), in_turn);
      ASSERT_EQ(apply(join(f, join(g, h)), s), in_turn);
      ASSERT_EQ(join(join(family.Start(s), f), join(g, h)).front(), in_turn);
      ASSERT_EQ(apply(family.Identity(), s), s);
      ASSERT_EQ(apply(join(family.Identity(), f), s), apply(f, s));
      ASSERT_EQ(apply(join(f, family.Identity()), s), apply(f, s));
      const bool takes_f = Chance();
      ASSERT_EQ(apply(family.Choose(plan_.GetBool(takes_f), f, g, builder_), s),
                apply(takes_f ? f : g, s));
    }
  }

  llvm::LLVMContext context_;
  VPlan plan_{context_};
  VPBuilder builder_ = VPBuilder::AtEnd(plan_.root().AddBasicBlock("entry"));
  llvm::Type* type_ = plan_.IntType(32);
  std::mt19937 random_{1};
};

TEST_F(FamiliesTest, MonoidsAloneAndWithRestarts) {
  auto number = [&] { return Number(); };
  for (int code = 0; code <= static_cast<int>(Combiner::kUMax); ++code) {
    SCOPED_TRACE(code);
    const Monoid monoid(plan_, type_, static_cast<Combiner>(code), 0);
    CheckLaws(monoid, [&] { return Element{Number()}; }, number);
    const Restarts product(plan_, plan_.mask_type(), &monoid);
    CheckLaws(
        product, [&] { return Chance() ? product.Start(Number()) : product.Wrap({Number()}); },
        number);
    CheckLaws(
        Restarts(plan_, type_, &monoid, /*is_compact=*/true),
        [&] { return Element{Number(), Between(-1, 0)}; }, number);
  }
}

TEST_F(FamiliesTest, Lines) {
  CheckLaws(
      Lines(plan_, type_), [&] { return Element{Number(), Number()}; }, [&] { return Number(); });
}

TEST_F(FamiliesTest, ClampsWithBoundsThatMayCrossOrBeMissing) {
  auto small = [&] { return Small(); };
  CheckLaws(
      Clamps(plan_, type_, {}), [&] { return Element{SmallOrNone(), Small(), SmallOrNone()}; },
      small);
  for (const Combiner side : {Combiner::kSMin, Combiner::kSMax}) {
    CheckLaws(
        Clamps(plan_, type_, {.outer = side, .has_floor = false}),
        [&] { return Element{SmallOrNone(), Small()}; }, small);
  }
}

// The source's own sums do not overflow, so only negative terms can be large.
TEST_F(FamiliesTest, ClampsAtZeroWithSumsThatSaturate) {
  VPValue* zero = plan_.GetInt(type_, 0);
  CheckLaws(
      Clamps(plan_, type_,
             {.outer = Combiner::kSMax, .has_floor = false, .only_bound = zero, .saturates = true}),
      [&] { return Element{zero, Between(INT32_MIN, 1 << 28)}; },
      [&] { return Between(0, 1 << 30); });
}

TEST_F(FamiliesTest, KeepOrReplace) {
  auto number = [&] { return Number(); };
  CheckLaws(
      Restarts(plan_, plan_.mask_type()),
      [&] { return Element{Number(), plan_.GetBool(Chance())}; }, number);
  CheckLaws(LastOtherThan(plan_.GetInt(type_, 0)), [&] { return Element{Between(0, 2)}; }, number);
}

}  // namespace
}  // namespace vplan
