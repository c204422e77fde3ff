#include "driver/report/tracer.h"

#include "driver/opt/job.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace vplan {
namespace {

constexpr char kPlan[] = R"(vplan 1
plan {
  live-in %a : ptr
  live-in %last : i64
entry:
<x1> loop: {
  body:
    %i = loop-phi i64 0, %next
    %p = gep inbounds %a, %i {scale=4}
    %x = load %p : i32
    %y = sub %x, 7
    store %y, %p
    %next = add nuw nsw %i, 1
    %done = icmp eq %i, %last
    %exit = counted %done, %last, true
    loop-until %exit
}
exit:
  leave
})";

// The first step with an error when a pass after `widen` does `harm` to the
// subtraction.
trace::Step FirstError(bool check, std::function<void(VPRecipe&)> harm) {
  Job job;
  job.setup.options.force_vf = 4;
  job.setup.options.check = check;
  job.setup.options.verify_each = true;
  auto run = [&](VPlan& plan, const PassContext&) {
    for (VPRecipe* recipe : RecipesIn(plan.root())) {
      const bool is_work = recipe->num_results() == 1 && recipe->result()->name() == "y";
      if (is_work && recipe->form() == Form::kVector) harm(*recipe);
    }
    return PassResult::Changed();
  };
  EXPECT_TRUE(
      InsertPassAfter(job.setup.pipeline, "merge-blocks", {.name = "harm", .run = run}).ok());
  const auto tracer = std::make_shared<Tracer>(job.setup);
  job.setup.observers.push_back(tracer);
  EXPECT_TRUE(RunJob({Input::Kind::kPlans, "a.vplan", kPlan}, job).ok());
  for (const trace::Step& step : tracer->trace().loops.at(0).steps) {
    if (!step.error.empty()) return step;
  }
  return {};
}

TEST(TracerTest, BlamesThePassThatMakesAPlanInvalid) {
  const trace::Step step = FirstError(false, [](VPRecipe& recipe) { recipe.RemoveOperand(1); });
  EXPECT_EQ(step.pass, "harm");
  EXPECT_THAT(step.error, testing::HasSubstr("cannot have 1 operands"));
}

TEST(TracerTest, BlamesThePassThatTheCheckerCatches) {
  auto harm = [](VPRecipe& recipe) { recipe.SetOperand(1, recipe.operand(0)); };
  EXPECT_EQ(FirstError(false, harm).pass, "");
  EXPECT_EQ(FirstError(true, harm).pass, "harm");
}

}  // namespace
}  // namespace vplan
