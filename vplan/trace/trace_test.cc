#include <fstream>
#include <random>
#include <sstream>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "llvm/IR/LLVMContext.h"
#include "vplan/ir/builder.h"
#include "vplan/text/parser.h"
#include "vplan/text/printer.h"
#include "vplan/trace/explain.h"
#include "vplan/trace/history.h"
#include "vplan/trace/json.h"
#include "vplan/trace/recorder.h"

namespace vplan::trace {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

std::string Sample(const std::string& name) {
  std::ostringstream text;
  text << std::ifstream("testdata/formats/" + name).rdbuf();
  return text.str();
}

std::string ErrorOf(const std::string& text) {
  return std::string(ReadJson(text, "t.json").status().message());
}

class HistoryTest : public testing::Test {
 protected:
  HistoryTest() { recorder_.Record("import", *plan_); }

  // Records a step, and returns its mark and opcode for each row.
  std::vector<std::string> Marks() {
    recorder_.Record("pass", *plan_);
    std::vector<std::string> marks;
    for (const BlockRows& block : History(loop_).Diff(0, loop_.steps.size() - 1)) {
      for (const Row& row : block.rows) {
        marks.push_back(" +-^~"[static_cast<int>(row.change)] + row.recipe->opcode);
      }
    }
    return marks;
  }

  llvm::LLVMContext context_;
  std::unique_ptr<VPlan> plan_ = ParsePlan(R"(plan {
      live-in %n : i64
    entry:
      %a = add %n, 1
      vp<%b> = sub %n, 2
      vp<%c> = mul %n, 3 at 7:9
      vp<%d> = xor %n, 4
      leave %a, vp<%c>
    })",
                                           context_)
                                     .value();
  llvm::SmallVector<VPRecipe*, 0> recipes_ = RecipesIn(plan_->root());
  Loop loop_;
  StepRecorder recorder_{loop_};
};

TEST_F(HistoryTest, StoresNothingTwice) {
  recorder_.Record("idle", *plan_);
  EXPECT_FALSE(loop_.Changes(1));
  EXPECT_EQ(loop_.plans.size(), 1U);
  recipes_[1]->Erase();
  recorder_.Record("erase", *plan_);
  EXPECT_TRUE(loop_.Changes(2));
  EXPECT_EQ(loop_.recipes.size(), 5U);
}

TEST_F(HistoryTest, MarksAddedRemovedMovedAndChanged) {
  recipes_[1]->Erase();
  recipes_[0]->MoveAfter(recipes_[3]);
  recipes_[2]->set_flags(kNsw);
  VPBuilder::AtEnd(plan_->entry()).Freeze(recipes_[0]->result());
  EXPECT_THAT(Marks(), ElementsAre("-sub", "~mul", " xor", "^add", "+freeze", " leave"));
}

TEST_F(HistoryTest, ANamesakeChangesNoOtherRecipe) {
  VPBuilder::AtStart(plan_->entry()).Insert(recipes_[0]->Clone());
  EXPECT_THAT(Marks(), ElementsAre("+add", " add", " sub", " mul", " xor", " leave"));
}

TEST_F(HistoryTest, FollowsAReplacementBothWays) {
  const unsigned id = recipes_[2]->id();
  VPValue* n = recipes_[2]->operand(0);
  VPValue* shift = VPBuilder::Before(recipes_[2]).Binary(Opcode::kShl, n, n);
  recipes_[2]->ReplaceWith(shift);
  EXPECT_THAT(Marks(), ElementsAre(" add", " sub", "~shl", " xor", "~leave"));
  const History history(loop_);
  EXPECT_EQ(history.Follow(id, 1)->opcode, "shl");
  EXPECT_EQ(history.Follow(shift->def()->id(), 0)->opcode, "mul");
  EXPECT_EQ(history.Find({.line = 7}, 1)->opcode, "shl");
  EXPECT_EQ(history.Find({.line = 8}, 1), nullptr);
}

TEST_F(HistoryTest, ChargesCopiesToWhatTheyWereMadeFrom) {
  const unsigned whole = recipes_[1]->id();
  const unsigned first = VPBuilder::Before(recipes_[1]).Insert(recipes_[1]->Clone())->id();
  const unsigned second = VPBuilder::Before(recipes_[1]).Insert(recipes_[1]->Clone())->id();
  recipes_[1]->Erase();
  recorder_.Record("unroll", *plan_);
  const Cost cost = {.recipes = {{first, 1}, {second, 2}}};
  EXPECT_THAT(History(loop_).CyclesAt(0, cost), ElementsAre(testing::Pair(whole, 3)));
  EXPECT_EQ(History(loop_).CyclesAt(1, cost).at(second), 2);
}

TEST(TraceTest, AStepReadsBackAsItsPlan) {
  llvm::LLVMContext context;
  const auto plans = ParsePlanFile(Sample("plan-v1.vplan"), "", context);
  ASSERT_EQ(plans->size(), 2U);
  for (const auto& plan : *plans) {
    Loop loop;
    StepRecorder(loop).Record("import", *plan);
    const auto parsed = ParsePlan(History(loop).PlanText(0), context);
    ASSERT_TRUE(parsed.ok()) << parsed.status();
    EXPECT_EQ(PrintPlan(**parsed), PrintPlan(*plan));
  }
}

TEST(TraceTest, VersionOneSampleOpensAndWritesBack) {
  const absl::StatusOr<Trace> trace = ReadJson(Sample("trace-v1.json"), "");
  ASSERT_TRUE(trace.ok()) << trace.status();
  EXPECT_EQ(WriteJson(*trace), Sample("trace-v1.json"));
  EXPECT_THAT(Explain(*trace), HasSubstr("in scale\n  Vectorized: VF 4"));
  llvm::LLVMContext context;
  for (const Loop& loop : trace->loops) {
    for (size_t step = 0; step < loop.steps.size(); ++step) {
      EXPECT_TRUE(ParsePlan(History(loop).PlanText(step), context).ok());
    }
  }
}

TEST(TraceTest, TellsADependenceOnce) {
  const Dependence edge = {{.text = "the store"}, {.text = "the load"}};
  EXPECT_EQ(Reasons({}, {.dependences = {edge, edge}}).at(0).items.size(), 1U);
}

TEST(TraceTest, AnyNameSurvives) {
  const absl::StatusOr<Trace> trace = ReadJson(WriteJson({.input = "\"{[\\<é>\n\xFF"}), "");
  EXPECT_EQ(trace.value().input, "\"{[\\<é>\n\uFFFD");
}

TEST(TraceTest, SaysWhatIsWrongWithAFile) {
  const std::string start = R"({"format":"vplan-trace","version":1,)";
  EXPECT_EQ(ErrorOf(" \n"), "t.json: the file is empty");
  EXPECT_EQ(ErrorOf("[1]"), "t.json: not a VPlan trace");
  EXPECT_EQ(ErrorOf(R"({"version":1})"), "t.json: not a VPlan trace");
  EXPECT_EQ(ErrorOf(start + "\"a\":" + std::string(1 << 20, '[')), "t.json: not a VPlan trace");
  EXPECT_THAT(ErrorOf(start), HasSubstr("cut short"));
  EXPECT_THAT(ErrorOf(R"({"format":"vplan-trace","version":2})"), HasSubstr("needs a newer VPlan"));
  EXPECT_THAT(ErrorOf(start + R"("loops":[{"line":-1}]})"),
              HasSubstr("'loops.line' has the wrong"));
  EXPECT_THAT(ErrorOf(start + R"("loops":[{}]})"), HasSubstr("loop 0 refers to a missing part"));
}

TEST(TraceTest, WhatIsReadOfADamagedTraceIsSafeToShow) {
  const std::string sample = Sample("trace-v1.json");
  std::mt19937 random(1);
  int refused = 0;
  for (int round = 0; round < 60; ++round) {
    std::string text = sample;
    for (int edits = 0; edits < 4;) {
      char& c = text[random() % text.size()];
      if (!std::isdigit(c)) continue;
      c = '1' + random() % 9;
      ++edits;
    }
    const absl::StatusOr<Trace> trace = ReadJson(text, "");
    refused += !trace.ok();
    if (!trace.ok()) continue;
    EXPECT_FALSE(Explain(*trace).empty());
    for (const Loop& loop : trace->loops) {
      const History history(loop);
      for (size_t step = 1; step < loop.steps.size(); step += 5) {
        EXPECT_FALSE(history.Diff(step - 1, step).empty());
      }
    }
  }
  EXPECT_GT(refused, 0);
  EXPECT_LT(refused, 60);
}

}  // namespace
}  // namespace vplan::trace
