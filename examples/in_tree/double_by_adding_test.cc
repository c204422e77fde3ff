// The pass is in no pipeline, so this does what the RUN line of its test file would.

#include "examples/in_tree/double_by_adding.h"

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/LLVMContext.h"
#include "llvm/Support/MemoryBuffer.h"
#include "vplan/interp/checker.h"
#include "vplan/target/fake_target.h"
#include "vplan/text/parser.h"
#include "vplan/text/printer.h"

namespace vplan {
namespace {

TEST(DoubleByAddingTest, PassesItsChecks) {
  const auto file =
      std::move(*llvm::MemoryBuffer::getFile("examples/in_tree/double_by_adding.vplan"));
  llvm::LLVMContext context;
  const auto plan = ParsePlan(file->getBuffer(), context);
  ASSERT_TRUE(plan.ok()) << plan.status();
  StepChecker checker(**plan);
  const FakeTarget target;
  EXPECT_TRUE(DoubleByAdding(**plan, {target}).changed());
  EXPECT_FALSE(checker.Check("double-by-adding", **plan));
  EXPECT_EQ(checker.WhyUnchecked(), std::nullopt);

  int checks = 0;
  for (llvm::StringRef line : llvm::split(file->getBuffer(), '\n')) {
    if (!line.consume_front("; CHECK: ")) continue;
    EXPECT_THAT(PrintPlan(**plan), testing::HasSubstr(line.str()));
    ++checks;
  }
  EXPECT_EQ(checks, 2);
}

}  // namespace
}  // namespace vplan
