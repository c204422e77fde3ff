#include "driver/common/options.h"

#include "driver/common/errors.h"
#include "driver/common/setup.h"
#include "driver/llvm/pipeline_flags.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace vplan {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

std::string ErrorOf(llvm::StringRef text) { return MessageOf(ParseOptions(text).status()); }

TEST(OptionsTest, ParsesEachKindOfValue) {
  EXPECT_EQ(*ParseOptions(
                "force-vf=4; force-uf = 3,,tail=fold,disable=cse,disable=hoist,check,trace=a=b"),
            (Options{.force_vf = 4,
                     .force_uf = 3,
                     .tail = Tail::kFold,
                     .disable = {"cse", "hoist"},
                     .check = true,
                     .trace = "a=b"}));
}

TEST(OptionsTest, AddsToEarlierOptions) {
  EXPECT_EQ(*ParseOptions("force-vf=8", {.force_vf = 2, .off = true}),
            (Options{.force_vf = 8, .off = true}));
}

TEST(OptionsTest, PrintsWhatItParsed) {
  const std::string text =
      "force-vf=2,scalable,tail=folded-epilogue,function=f,print-after=a,print-after=b";
  EXPECT_EQ(PrintOptions(*ParseOptions(text)), text);
  EXPECT_EQ(PrintOptions({}), "");
}

TEST(OptionsTest, TakesLevelsOrTheirDefault) {
  EXPECT_THAT(ParseOptions("dispatch")->dispatch,
              ElementsAre("x86-64-v3", "x86-64-v4", "dotprod", "sve"));
  EXPECT_EQ(PrintOptions(*ParseOptions("dispatch,dispatch=x86-64-v2 + sve2")),
            "dispatch=x86-64-v2+sve2");
  EXPECT_THAT(ErrorOf("dispatch=avx2"), HasSubstr("takes some of x86-64-v2, x86-64-v3, "));
  EXPECT_THAT(ErrorOf("dispatch="), HasSubstr("not ''"));
}

TEST(OptionsTest, ExplainsMistakes) {
  EXPECT_THAT(ErrorOf("vf=4"), HasSubstr("unknown option 'vf'; the options are force-vf=N, "));
  EXPECT_THAT(ErrorOf("force-vf=3"), HasSubstr("a power of two from 1 to 256, not '3'"));
  EXPECT_THAT(ErrorOf("force-uf=0"), HasSubstr("a number from 1 to 32"));
  EXPECT_THAT(ErrorOf("force-uf=99999999999999999999"), HasSubstr("a number from 1 to 32"));
  EXPECT_THAT(ErrorOf("force-vf"), HasSubstr("needs a value: force-vf=N"));
  EXPECT_THAT(ErrorOf("check=0"), HasSubstr("takes no value"));
  EXPECT_THAT(ErrorOf("tail=mask"), HasSubstr("option 'tail' takes scalar, epilogue, fold, "));
}

Setup WithThreePasses(llvm::StringRef options) {
  return {.options = *ParseOptions(options),
          .pipeline = {{"tidy", Stage::kPrepare},
                       {.name = "widen", .stage = Stage::kCandidate, .required = true},
                       {"tidy", Stage::kFinish}}};
}

TEST(SetupTest, DisablesEveryRunOfAPass) {
  EXPECT_TRUE(Validate(WithThreePasses("disable=tidy")).ok());
  EXPECT_THAT(EnabledPasses(WithThreePasses("disable=tidy")),
              ElementsAre(testing::Field(&Pass::name, "widen")));
}

TEST(SetupTest, RejectsRequiredAndUnknownPasses) {
  auto error = [](llvm::StringRef options) {
    return MessageOf(Validate(WithThreePasses(options)));
  };
  EXPECT_THAT(error("disable=widen"), HasSubstr("'widen' cannot be disabled"));
  EXPECT_THAT(error("disable=tidy#2"), HasSubstr("takes no '#'"));
  EXPECT_THAT(error("print-after=wide"),
              testing::StartsWith("unknown pass 'wide'; the passes are tidy, widen, "));
  EXPECT_EQ(error("print-before=tidy#3"), "there is no 'tidy#3': the last is 'tidy#2'");
}

TEST(SetupTest, InsertsAPassInTheStageOfItsNeighbour) {
  Pipeline pipeline = WithThreePasses("").pipeline;
  const Pass mine = {.name = "mine",
                     .run = [](VPlan&, const PassContext&) { return PassResult::Unchanged(); }};
  ASSERT_TRUE(InsertPassAfter(pipeline, "tidy#2", mine).ok());
  EXPECT_EQ(pipeline.back().name, "mine");
  EXPECT_EQ(pipeline.back().stage, Stage::kFinish);
  EXPECT_FALSE(InsertPassAfter(pipeline, "nothing", mine).ok());
  EXPECT_FALSE(InsertPassAfter(pipeline, "tidy", {.name = "empty"}).ok());
}

TEST(TuningTest, TheLastFlagWins) {
  const PipelineFlags pipeline_flags =
      ReadPipelineFlags({"-O3", "-Os", "-fno-unroll-loops", "-fveclib=libmvec"});
  EXPECT_EQ(pipeline_flags.level, 's');
  EXPECT_FALSE(pipeline_flags.unroll);
  EXPECT_TRUE(pipeline_flags.slp);
  EXPECT_EQ(pipeline_flags.vector_library, "libmvec");
  EXPECT_EQ(ReadPipelineFlags({"-Ofast"}).level, '3');
  EXPECT_EQ(ReadPipelineFlags({"-g"}).level, std::nullopt);
}

}  // namespace
}  // namespace vplan
