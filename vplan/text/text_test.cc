#include <fstream>
#include <random>
#include <sstream>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/LLVMContext.h"
#include "vplan/ir/builder.h"
#include "vplan/text/dot.h"
#include "vplan/text/parser.h"
#include "vplan/text/printer.h"

namespace vplan {
namespace {

using ::testing::HasSubstr;
using ::testing::StartsWith;

std::string ReadSample(const std::string& version) {
  std::ostringstream text;
  text << std::ifstream("testdata/formats/plan-v" + version + ".vplan").rdbuf();
  return text.str();
}

std::string ReplaceAll(std::string text, const std::string& from, const std::string& to) {
  for (size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size()) {
    text.replace(at, from.size(), to);
  }
  return text;
}

// The sample of version 1, as the latest version spells it.
std::string Sample() {
  return ReplaceAll(ReplaceAll(ReadSample("1"), "vplan 1", "vplan 2"), "factor=", "fields=");
}

class TextTest : public testing::Test {
 protected:
  // The file as it prints, or the error.
  std::string Reprint(llvm::StringRef text) {
    auto plans = ParsePlanFile(text, "in.vplan", context_);
    if (!plans.ok()) return std::string(plans.status().message());
    std::vector<const VPlan*> pointers;
    for (const auto& plan : *plans) pointers.push_back(plan.get());
    return PrintPlanFile(pointers);
  }

  // The recipe is on line 6.
  std::string ReprintRecipe(const std::string& recipe) {
    return Reprint("vplan 1\nplan {\nlive-in %p : ptr\nlive-in %x : i8\nentry:\n" + recipe +
                   "\nleave\n}");
  }

  std::unique_ptr<VPlan> RoundTrip(const VPlan& plan) {
    auto parsed = ParsePlan(PrintPlan(plan), context_);
    EXPECT_TRUE(parsed.ok()) << parsed.status() << "\n" << PrintPlan(plan);
    EXPECT_EQ(PrintPlan(**parsed), PrintPlan(plan));
    return *std::move(parsed);
  }

  llvm::LLVMContext context_;
};

TEST_F(TextTest, TheLatestSamplePrintsAsItIsWritten) {
  EXPECT_EQ(Reprint(ReadSample("2")), ReadSample("2"));
}

TEST_F(TextTest, VersionOneOpensWhole) { EXPECT_EQ(Reprint(ReadSample("1")), Sample()); }

TEST_F(TextTest, AFileMayHoldNoPlan) { EXPECT_EQ(Reprint("vplan 1"), "vplan 2\n"); }

TEST_F(TextTest, ReadsFilesAsEditorsSaveThem) {
  std::string text = ReplaceAll(Sample(), "  ", "\t");
  text = "\xEF\xBB\xBF; RUN: x\n// y\n" + ReplaceAll(text, "{\n", "{ ; a \"comment\n\n");
  text.pop_back();
  EXPECT_EQ(Reprint(ReplaceAll(text, "\n", "\r\n")), Sample());
}

TEST_F(TextTest, ShorthandsFillIn) {
  EXPECT_EQ(Reprint(R"(vplan 1
    plan {
      live-in %p, %q : ptr
    entry:
    <x1> loop: {
      body:
        %i = loop-phi i64 0, %next
        %a = gep %p, %i
        %x = load %a : i16
        vp<%abs> = intrinsic abs %x, false
        %next = add %i, 1
        %c = icmp eq vp<%abs>, 7
        loop-until %c
    }
    exit:
      leave
    })"),
            R"(vplan 2

plan {
  live-in ir<%p> : ptr
  live-in ir<%q> : ptr

  entry:
    -> loop

  <x1> loop: {
    body:
      EMIT ir<%i> = loop-phi ir<0>, ir<%next> : i64
      EMIT ir<%a> = gep ir<%p>, ir<%i> {scale=1} : ptr
      EMIT ir<%x> = load ir<%a> {align=2} : i16
      EMIT vp<%0> = intrinsic llvm.abs ir<%x>, ir<false> : i16
      EMIT ir<%next> = add ir<%i>, ir<1> : i64
      EMIT ir<%c> = icmp eq vp<%0>, ir<7> : i1
      EMIT loop-until ir<%c>
  } -> exit

  exit:
    EMIT leave
}
)");
}

TEST_F(TextTest, FloatsKeepEveryBit) {
  std::mt19937_64 random(1);
  VPlan plan(context_);
  std::vector<VPValue*> values;
  for (const llvm::fltSemantics* format :
       {&llvm::APFloat::IEEEhalf(), &llvm::APFloat::BFloat(), &llvm::APFloat::IEEEsingle(),
        &llvm::APFloat::IEEEdouble()}) {
    auto add = [&](const llvm::APFloat& value) {
      values.push_back(plan.GetConstant(llvm::ConstantFP::get(context_, value)));
    };
    for (bool negative : {false, true}) {
      for (auto* make : {llvm::APFloat::getZero, llvm::APFloat::getInf, llvm::APFloat::getLargest,
                         llvm::APFloat::getSmallest, llvm::APFloat::getOne}) {
        add(make(*format, negative));
      }
      add(llvm::APFloat::getQNaN(*format, negative));
      add(llvm::APFloat::getSNaN(*format, negative));
    }
    for (int i = 0; i < 500; ++i) {
      add({*format, llvm::APInt(64, random()).zextOrTrunc(llvm::APFloat::getSizeInBits(*format))});
    }
  }
  VPBuilder::AtEnd(plan.root().AddBasicBlock("entry")).Create(Opcode::kLeave, values);
  const std::unique_ptr<VPlan> parsed = RoundTrip(plan);
  for (auto [before, after] : llvm::zip_equal(values, parsed->entry()->begin()->operands())) {
    EXPECT_EQ(cast<VPConstant>(before)->constant(), cast<VPConstant>(after)->constant());
  }
}

TEST_F(TextTest, OddNamesRoundTrip) {
  for (const std::string& name :
       std::vector<std::string>{"0", "a b", "x-", "a#2", "é", "\xFF\n", "EMIT", "\"\\;//", "<b>{}",
                                "if", std::string(1, '\0')}) {
    VPlan plan(context_);
    plan.info().function = name;
    VPBasicBlock* first = plan.root().AddBasicBlock("");
    VPBasicBlock* second = plan.root().AddBasicBlock(name);
    first->AddSuccessor(second);
    VPBuilder builder = VPBuilder::AtEnd(second);
    plan.GetLiveIn({.type = plan.index_type(), .name = name});
    VPValue* value = plan.GetLiveIn({.type = plan.index_type(), .name = "%" + name});
    for (int i = 0; i < 2; ++i) {
      value = builder.Add(value, value);
      cast<VPResult>(value)->set_name(name);
    }
    builder.Create(Opcode::kLeave, value)->set_note(name);

    const std::unique_ptr<VPlan> parsed = RoundTrip(plan);
    const auto recipes = RecipesIn(parsed->root());
    EXPECT_EQ(parsed->info().function, name);
    EXPECT_EQ(parsed->Inputs()[0]->name, name);
    EXPECT_EQ(recipes[1]->parent()->name(), name);
    EXPECT_EQ(recipes[1]->result()->name(), name);
    EXPECT_EQ(recipes[1]->operand(0), recipes[0]->result());
    EXPECT_EQ(recipes[2]->note(), name);
  }
}

TEST_F(TextTest, ErrorsSayWhereAndWhat) {
  const std::pair<const char*, const char*> kCases[] = {
      {"%y = frob %x", "6:6: expected an opcode, found 'frob'"},
      {"%y = add %x, %z", "6:14: 'ir<%z>' is not defined"},
      {"%x = add 1, 1 : i8", "6:1: 'ir<%x>' is defined twice"},
      {"%y = add %x, 256", "6:14: '256' is not a value of type i8"},
      {"%y = add %x, -129", "6:14: '-129' is not a value of type i8"},
      {"%y = fneg 1e39 : float", "6:11: '1e39' is not a value of type float"},
      {"store 1, %p", "6:7: '1' needs a type here"},
      {"%y = load %p",
       "6:13: expected ':' and the type of the result, found the end of the "
       "line"},
      {"%y = load %p : i0", "6:16: expected a type"},
      {"%y = load %p : <0 x i8>", "6:17: expected a number from 1 to 65536"},
      {"%y = load %p {size=1} : i8", "6:15: expected an attribute, found 'size'"},
      {"%y = icmp olt %x, %x", "6:11: expected the predicate, found 'olt'"},
      {"%y = add %x, %x \"note", "6:17: this string does not end on its line"},
      {"-> nowhere\nb:", "6:4: there is no block named 'nowhere'"},
      {"entry:", "6:1: there is already a block named 'entry'"},
      {"b: <- b", "6:1: these are not the predecessors of 'b'"},
      {"  %y = add %x, %p", "6:3: 'add' (%y) in block 'entry': its operands and its result must"},
  };
  for (const auto& [recipe, error] : kCases) {
    EXPECT_THAT(ReprintRecipe(recipe), StartsWith(std::string("in.vplan:") + error));
  }
}

TEST_F(TextTest, RefusesOtherFiles) {
  EXPECT_THAT(Reprint(""), StartsWith("in.vplan:1:1: expected the version line"));
  EXPECT_THAT(Reprint("\x7F"
                      "ELF"),
              StartsWith("in.vplan:1:1: expected the version line"));
  EXPECT_THAT(Reprint("vplan 3\nnew things"), HasSubstr("needs a newer VPlan"));
}

TEST_F(TextTest, RefusesDeepNesting) {
  std::string text = "vplan 1\nplan {\n";
  for (int i = 0; i < 100000; ++i) text += "<x1> l" + std::to_string(i) + ": {\n";
  EXPECT_THAT(Reprint(text), HasSubstr("regions may nest at most 64 deep"));
}

TEST_F(TextTest, DamagedTextIsRefusedOrRoundTrips) {
  const std::string sample = Sample();
  std::mt19937 random(1);
  for (int i = 0; i < 1500; ++i) {
    std::string text = sample;
    const size_t at = random() % text.size();
    if (i % 5 == 0) {
      text.resize(at);
    } else {
      text.replace(at, random() % 12, sample, random() % sample.size(), random() % 12);
    }
    const std::string result = Reprint(text);
    if (!result.starts_with("in.vplan:")) EXPECT_EQ(Reprint(result), result);
  }
}

TEST_F(TextTest, InvalidPlansPrint) {
  VPlan plan(context_);
  const VPRecipe detached(Opcode::kVScale, {}, VPType::Scalar(plan.index_type()));
  plan.root().AddRegion(VPBlock::Kind::kLoop, "empty");
  VPBuilder builder = VPBuilder::AtEnd(plan.root().AddBasicBlock("b"));
  builder.Create(Opcode::kIntrinsic, detached.result(), VPType{}, {{Attr::kIntrinsic, -5}});
  builder.Create(Opcode::kStore, {});
  EXPECT_THAT(PrintPlan(plan), HasSubstr("vp<%0> = intrinsic <unknown> <unknown> : <unknown>"));
  EXPECT_THAT(PrintDot(plan), HasSubstr("EMIT store"));
  EXPECT_EQ(PrintRecipe(detached), "EMIT <unknown> = vscale : i64");
  plan.root().exiting()->begin()->Erase();
}

TEST_F(TextTest, DotNestsRegionsAndEscapesNames) {
  const auto plans = ParsePlanFile(ReplaceAll(Sample(), "%sum", R"(%"a\"&lt;")"), "", context_);
  ASSERT_TRUE(plans.ok()) << plans.status();
  const std::string dot = PrintDot(*plans->back());
  EXPECT_THAT(dot, HasSubstr("    subgraph cluster_b4 {\n      label=\"<xVFxUF> pred.load:\""));
  EXPECT_THAT(dot, HasSubstr(R"(ir<%\"a\\\"&amp;lt;\">)"));
  EXPECT_THAT(dot, HasSubstr("b5 -> b6 [label=\"true\"];"));
}

}  // namespace
}  // namespace vplan
