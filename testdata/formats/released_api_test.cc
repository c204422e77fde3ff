// A program written against release 0.1. It may gain cases, but none may change.

#include "gtest/gtest.h"
#include "llvm/IR/LLVMContext.h"
#include "vplan/cost/cost.h"
#include "vplan/ir/verifier.h"
#include "vplan/vplan.h"

namespace {

using vplan::Attr;
using vplan::Opcode;

TEST(ReleasedApiTest, AttributesAnswerToTheirOldNames) {
  llvm::LLVMContext context;
  const auto plan = vplan::ParsePlan(R"(plan {
      phase vector
      live-in %p : ptr
      entry:
        %x, %y = load-group %p [0, 1] {factor=2} : <4 x i32>
        leave
      })", context);
  ASSERT_TRUE(plan.ok()) << plan.status();
  vplan::VPRecipe* group = vplan::RecipesIn((*plan)->root()).front();
  EXPECT_EQ(group->Get(Attr::kFactor), 2);
  group->Set(Attr::kFactor, 3);
  EXPECT_EQ(group->Get(Attr::kFactor), 3);

  vplan::VPValue* x = group->result();
  const vplan::VPValue* splice = vplan::VPBuilder::After(group).Value(Opcode::kSplice, {x, x}, x->type(), {{Attr::kOffset, 1}});
  EXPECT_EQ(splice->def()->Get(Attr::kOffset), 1);
  EXPECT_FALSE(vplan::Verify(**plan));
  group->Remove(Attr::kFactor);
  EXPECT_FALSE(group->HasAttr(Attr::kFactor));
}

TEST(ReleasedApiTest, APassJoinsThePipeline) {
  llvm::LLVMContext context;
  const auto plan = vplan::ParsePlan(R"(vplan 1
    plan clear {
      live-in %a : ptr
      live-in %n : i64
      entry:
        %last = sub %n, 1
      <x1> loop: {
        body:
          %i = loop-phi i64 0, %next
          %p = gep inbounds %a, %i {scale=4}
          store i32 0, %p
          %next = add nuw %i, 1
          %done = icmp eq %next, %n
          %exit = counted %done, %last, true
          loop-until %exit
      }
      exit:
        leave
    })", context);
  ASSERT_TRUE(plan.ok()) << plan.status();
  int runs = 0;
  auto count = [&](vplan::VPlan&, const vplan::PassContext&) {
    ++runs;
    return vplan::PassResult::Unchanged();
  };
  vplan::Setup setup;
  for (const char* name : {"simplify#2", "widen", "merge-replicate-regions"}) {
    ASSERT_TRUE(vplan::InsertPassAfter(setup.pipeline, name, {"count", vplan::Stage::kPrepare, count, "Counts", false}).ok());
  }
  const vplan::FakeTarget target;
  EXPECT_FALSE(vplan::RunPasses(setup.pipeline, **plan, {target, {}, true}, nullptr));
  EXPECT_EQ(runs, 3);
  EXPECT_EQ(vplan::MainLoop(**plan).loop().vf.getFixedValue(), 4u);
}

}  // namespace
