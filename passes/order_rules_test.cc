#include "passes/order_rules.h"

#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace vplan {
namespace {

using ::testing::Contains;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

Pipeline::iterator Find(Pipeline& pipeline, llvm::StringRef name) {
  return llvm::find_if(pipeline, [&](const Pass& pass) { return pass.name == name; });
}

TEST(OrderTest, TheDefaultPipelineIsInOrder) {
  EXPECT_THAT(FindOrderViolations(DefaultPipeline()), IsEmpty());
}

TEST(OrderTest, OnlyAnOptionalPassMayBeLeftOut) {
  for (const Pass& left_out : DefaultPipeline()) {
    Pipeline pipeline = DefaultPipeline();
    pipeline.erase(Find(pipeline, left_out.name));
    EXPECT_EQ(FindOrderViolations(pipeline).empty(), !left_out.required) << left_out.name;
  }
}

TEST(OrderTest, EachRuleNamesTwoPassesAndCatchesTheirSwap) {
  for (const OrderRule& rule : OrderRules()) {
    Pipeline pipeline = DefaultPipeline();
    const auto first = Find(pipeline, rule.first);
    const auto second = Find(pipeline, rule.second);
    ASSERT_NE(first, pipeline.end()) << rule.first.str();
    ASSERT_NE(second, pipeline.end()) << rule.second.str();
    std::iter_swap(first, second);
    EXPECT_THAT(FindOrderViolations(pipeline), Contains(HasSubstr(rule.reason.str())));
  }
}

TEST(OrderTest, AStageCannotComeBack) {
  Pipeline pipeline = DefaultPipeline();
  pipeline.push_back({.name = "late", .stage = Stage::kPrepare});
  EXPECT_THAT(FindOrderViolations(pipeline), Contains("'late' runs after its stage is over"));
}

}  // namespace
}  // namespace vplan
