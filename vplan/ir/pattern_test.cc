#include "vplan/ir/pattern.h"

#include "gtest/gtest.h"
#include "llvm/IR/LLVMContext.h"
#include "vplan/text/parser.h"

namespace vplan {
namespace {

class PatternTest : public testing::Test {
 protected:
  VPValue* Named(llvm::StringRef name) const {
    for (const VPRecipe* recipe : RecipesIn(plan_->root())) {
      if (recipe->num_results() == 1 && recipe->result()->name() == name) return recipe->result();
    }
    return nullptr;
  }

  llvm::LLVMContext context_;
  const std::unique_ptr<VPlan> plan_ = *ParsePlan(R"(plan {
      phase vector
      live-in %p : ptr
      entry:
        %x = load %p : <4 x i8>
        %y = load %p : <4 x i8>
        %wx = zext %x : <4 x i32>
        %wy = zext %y : <4 x i32>
        %difference = sub %wx, %wy
        %distance = intrinsic abs %difference, false : <4 x i32>
        %seven = broadcast i32 7 : <4 x i32>
        %sum = add %seven, %wx
        %less = icmp ult %wx, %wy
        leave
      })",
                                                  context_);
  VPValue* a_ = nullptr;
  VPValue* b_ = nullptr;
};

TEST_F(PatternTest, BindsTheLeaves) {
  ASSERT_TRUE(Match(Named("distance"), Abs(Sub(ZExt(Bind(a_)), ZExt(Bind(b_))))));
  EXPECT_EQ(a_, Named("x"));
  EXPECT_EQ(b_, Named("y"));
}

TEST_F(PatternTest, BindsNothingIfItFails) {
  EXPECT_FALSE(Match(Named("difference"), Sub(ZExt(Bind(a_)), SExt(Bind(b_)))));
  EXPECT_EQ(a_, nullptr);
  EXPECT_FALSE(Match(nullptr, Any()));
}

TEST_F(PatternTest, OneSlotMeansOneValue) {
  EXPECT_FALSE(Match(Named("difference"), Sub(Bind(a_), Bind(a_))));
  EXPECT_FALSE(Match(Named("difference"), Sub(Exactly(Named("wy")), Any())));
}

TEST_F(PatternTest, SwapsOperandsOnlyWhenAsked) {
  const llvm::APInt* constant = nullptr;
  EXPECT_FALSE(Match(Named("sum"), Add(Bind(a_), Bind(constant))));
  ASSERT_TRUE(Match(Named("sum"), AnyOrder(Add(Bind(a_), Bind(constant)))));
  EXPECT_EQ(a_, Named("wx"));
  EXPECT_EQ(*constant, 7);
}

TEST_F(PatternTest, TellsConstantsPredicatesAndIntrinsicsApart) {
  EXPECT_TRUE(Match(Named("seven"), Integer(7)));
  EXPECT_FALSE(Match(Named("seven"), kOne));
  EXPECT_TRUE(Match(Named("less"), ICmp(Predicate::kUlt, Any(), Any())));
  EXPECT_FALSE(Match(Named("less"), ICmp(Predicate::kSlt, Any(), Any())));
  EXPECT_FALSE(Match(Named("distance"), SMax(Any(), Any())));
}

TEST_F(PatternTest, ForgetsWhatAFailedAlternativeBound) {
  const Pattern either = Either(Sub(Bind(a_), kZero), Sub(Any(), As(Bind(a_), ZExt(Any()))));
  ASSERT_TRUE(Match(Named("difference"), either));
  EXPECT_EQ(a_, Named("wy"));
}

}  // namespace
}  // namespace vplan
