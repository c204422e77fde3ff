#include "vplan/verifier/verifier.h"

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "llvm/IR/LLVMContext.h"
#include "vplan/text/parser.h"

namespace vplan {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::StartsWith;

struct Case {
  const char* text;  // `|` ends a line. The line at fault starts with `!`.
  const char* error;
};

class VerifierTest : public testing::Test {
 protected:
  absl::StatusOr<std::unique_ptr<VPlan>> Parse(const std::string& body) {
    std::string text =
        "plan {|live-in %p : ptr|live-in %n : i64|live-in %x : i32|live-in %f "
        ": float|"
        "live-in %c : i1|" +
        body + "|}";
    std::ranges::replace(text, '|', '\n');
    marked_line_ = llvm::StringRef(text).take_front(text.find('!')).count('\n') + 1;
    std::erase(text, '!');
    return ParsePlan(text, context_);
  }

  void ExpectError(const std::string& body, const char* error) {
    const std::string message(Parse(body).status().message());
    EXPECT_THAT(message,
                AllOf(StartsWith("<plan>:" + std::to_string(marked_line_) + ":"), HasSubstr(error)))
        << body;
  }

  std::unique_ptr<VPlan> Diamond() {
    return *Parse("a:|%y = add %x, %x|branch %c|-> b, c|b:|c:|leave %y");
  }

  static std::string ErrorOf(const VPlan& plan) {
    return Verify(plan).value_or(VerifierError{}).message;
  }

  llvm::LLVMContext context_;
  size_t marked_line_ = 0;
};

TEST_F(VerifierTest, TypeRules) {
  const std::string prelude =
      "phase vector|entry:|%v = broadcast %x : <4 x i32>|%w = broadcast %x : "
      "<8 x i32>|"
      "%m = broadcast %c : <4 x i1>|%g = broadcast %f : <4 x float>|%ps = "
      "broadcast %p : <4 x ptr>|"
      "%l = unpack %v : [4 x i32]|";
  ASSERT_TRUE(Parse(prelude + "leave").ok());
  const Case kCases[] = {
      {"%r = add %x", "cannot have 1 operands"},
      {"add %x, %x", "cannot have 0 results"},
      {"%r = store %x, %p : i32", "cannot have 1 results"},
      {"%r = add %x, %x : [vscale x 2 x i32]", "a type that no value can have"},
      {"%r = add %x, %x if %c", "cannot be masked"},
      {"%r = add %x, %x [0]", "takes no list"},
      {"%r = load %p if %x : i32", "mask must be of i1"},
      {"store %w, %p if %m", "mask must have its form"},
      {"store %x, %p if %m", "its form"},
      {"%r = udiv %v, %v if %m", "masked in vector form"},
      {"%r = add %v, %x", "operand 1 must have its form"},
      {"%r = add %l, %v : [4 x i32]", "operand 1 must have its form"},
      {"%r = add %f, %f", "one integer type"},
      {"%r = fadd %x, %x", "one floating-point type"},
      {"%r = not %x", "of i1"},
      {"%r = guard %m", "of i1"},
      {"%r = freeze %x : i64", "one type"},
      {"%r = reverse %x", "in vector form"},
      {"%r = splice %v, %v {carried=5}", "{carried}"},
      {"%r = icmp eq %f, %f", "compares two operands"},
      {"%r = icmp %x, %x : i1", "{predicate}"},
      {"%r = select %x, %x, %x", "condition of i1"},
      {"%r = trunc %x : i64", "cannot cast"},
      {"%r = sext %x : i32", "cannot cast"},
      {"%r = fptrunc %f : double", "cannot cast"},
      {"%r = fpext %f : half", "cannot cast"},
      {"%r = fptosi %x : i32", "cannot cast"},
      {"%r = uitofp %f : float", "cannot cast"},
      {"%r = ptrtoint %n : i64", "cannot cast"},
      {"%r = inttoptr %p : ptr", "cannot cast"},
      {"%r = bitcast %p : i64", "cannot cast"},
      {"%r = gep %p, %x", "an i64 index"},
      {"%r = intrinsic %x", "{intrinsic}"},
      {"%r = intrinsic smax %f, %f", "not those of its intrinsic"},
      {"%r = intrinsic abs %x, %c", "operand 1 must be a constant"},
      {"%r = call %n, %x : i32", "callee"},
      {"%r = blend %x, %c", "pairs of a mask and a value"},
      {"%r = blend %x, %c, %n", "operand 2 has the wrong type"},
      {"%r = counted %c, %x, true", "i1, i64 and i1"},
      {"%r = scalar-steps %x, %x, %n : <4 x i32>", "wrong form"},
      {"%r = induction %p, %x, %n", "i64 steps a pointer"},
      {"%r = widen-canonical-iv %n : i64", "makes a vector"},
      {"%r = active-lane-mask %n, %x : <4 x i1>", "of one type"},
      {"%r = step-vector : <4 x float>", "vector of integers"},
      {"%r = vscale : i32", "yields an i64"},
      {"%r = load %n : i32", "must be a pointer"},
      {"%r = load %p {align=3} : i32", "power of two"},
      {"%r = load %p {alias-class=-1} : i32", "cannot be negative"},
      {"store %x, %ps", "cannot be a vector"},
      {"store %v, %ps", "must be a scalar"},
      {"%r = load-ahead %p : i32", "must be a vector"},
      {"scatter %w, %ps", "an address for each lane"},
      {"store-group %v, %w, %p [0, 1] {factor=2}", "one length and size"},
      {"%r, %s = load-group %p [1, 0] {factor=2} : <4 x i32>", "ascending"},
      {"%r, %s = load-group %p [0, 2] {fields=2} : <4 x i32>", "below its number of {fields}"},
      {"%r = broadcast %v : <4 x i32>", "vector of a scalar"},
      {"%r = build %x, %x : <4 x i32>", "a scalar for each lane"},
      {"%r = pack %l : <2 x i32>", "equal vectors"},
      {"%r = unpack %v, %v : [4 x i32]", "equal vectors"},
      {"%r = extract %v, %x : i32", "i64 lane"},
      {"%r = extract-last %x : i32", "vector or lanes"},
      {"%r = insert %v, %f, 0 : <4 x i32>", "an element"},
      {"%r = shuffle %v [0, 4] : <2 x i32>", "pick each lane"},
      {"%r = permute %g, %w : <4 x float>", "fixed table"},
      {"%r = concat %v, %v : <4 x i32>", "end to end"},
      {"%r = slice %w {part=2} : <4 x i32>", "{part}"},
      {"%r = reinterpret %m : i8", "one size"},
      {"%r = reduce fadd %v : i32", "{combiner}"},
      {"%r = reduce-ordered %x, %v : i32", "floating-point"},
      {"%r = any %v : i1", "vector of i1"},
      {"%r = count-active %m : i32", "makes an i64"},
      {"%r = dot %v, %w, %w : <4 x i32>", "narrower"},
      {"%r = phi %l", "cannot be in lanes form"},
      {"%r = pred-phi %v", "must be in lanes form"},
      {"iterate %x, %x", "scalars of i64"},
      {"exit-if %m", "scalar i1"},
      {"branch %c {likelihood=1001}", "{likelihood}"},
      {"switch %f", "scalar integer"},
      {"switch %x, 1, 1", "distinct constants"},
      {"branch-on-mask %m", "scalar or lanes"},
      {"leave %v", "live-outs must be scalars"},
      {"leave {exit=-1}", "{exit}"},
  };
  for (const auto& [recipe, error] : kCases) ExpectError(prelude + "!" + recipe + "|leave", error);
}

TEST_F(VerifierTest, ShapeOfTheCfg) {
  const Case kCases[] = {
      {"a:|!<x1> l: {|}|b:|leave", "start and end with a basic block"},
      {"!a:|-> b|<x1> l: {|b:|loop-until %c|}|c:|leave", "leaves its region"},
      {"a:|!b:|-> a", "points backward"},
      {"a:|leave|!b:|leave", "nothing leads to it"},
      {"a:|<x1> l: {|b:|branch %c|-> c, d|!c:|leave|d:|loop-until "
       "%c|}|e:|leave",
       "needs a successor"},
      {"a:|!<x1> l: {|b:|loop-until %c|} -> c, c|c:|leave", "must have one successor"},
      {"a:|branch %c|-> l, d|!<x1> l: {|b:|loop-until %c|}|c:|d:|leave", "needs a preheader"},
      {"a:|branch %c|-> ph, c|ph:|!<x1> l: {|b:|loop-until %c|}|c:|leave", "needs an exit block"},
      {"a:|<x1> l: {|b:|!<x1> k: kind=vector {|c:|loop-until "
       "%c|}|d:|loop-until %c|}|e:|leave",
       "must be a source loop"},
      {"a:|!<x1> l: uf=0 {|b:|loop-until %c|}|c:|leave", "cannot be 0"},
      {"a:|!<xVFxUF> r: {|b:|c:|d:|}|e:|leave", "triangle"},
      {"a:|<xVFxUF> r: {|!b:|branch %c|-> c, d|c:|d:|}|e:|leave", "'branch-on-mask' alone"},
      {"a:|<xVFxUF> r: {|b:|branch-on-mask %c|-> c, d|c:|!d:|store %x, "
       "%p|}|e:|leave",
       "only 'pred-phi's"},
      {"a:|<xVFxUF> r: {|b:|branch-on-mask %c|-> c, d|c:|!%v = load %p : <2 x "
       "i8>|d:|}|e:|leave",
       "cannot make a vector"},
      {"!a:", "needs a terminator"},
  };
  for (const auto& [text, error] : kCases) ExpectError(text, error);
}

TEST_F(VerifierTest, PlacesOfRecipes) {
  const Case kCases[] = {
      {"a:|b:|store %x, %p|!%y = phi %x|leave", "must come first"},
      {"a:|!leave|leave", "must come last"},
      {"a:|b:|!%y = phi %x, %x|leave", "an operand per predecessor"},
      {"a:|branch %c|-> b, b|b:|!%y = phi %x, 0|leave", "two values for one predecessor"},
      {"a:|!%y = loop-phi %x, %x|leave", "a loop's first block"},
      {"a:|%l = freeze %x : [2 x i32]|b:|!%y = pred-phi %l|leave", "region's last block"},
      {"a:|!%y = resume %x|leave", "after a loop"},
      {"a:|<x1> l: {|b:|loop-until %c|}|c:|!%y = resume %x|leave", "needs a phi"},
      {"a:|<x1> l: {|b:|!iterate 0, %n|loop-until %c|}|c:|leave", "vector loop's first block"},
      {"a:|<x1> l: kind=vector {|b:|!iterate 0, iv<l>|loop-until %c|}|c:|leave", "from outside"},
      {"a:|!exit-if %c|leave", "directly in a loop"},
      {"a:|<x1> l: {|b:|!%e = counted %c, iv<l>, true|loop-until %e|}|c:|leave",
       "outside every loop"},
      {"a:|!branch %c|-> b|b:|leave", "two successors"},
      {"a:|!switch %x, 1, 2|-> b, b|b:|leave", "one per case"},
      {"a:|!branch-on-mask %c|-> b, b|b:|leave", "region's first block"},
      {"a:|<x1> l: {|b:|!branch-on-count %n, %n|}|c:|leave", "canonical induction variable"},
      {"a:|!loop-until %c", "a loop's last block"},
      {"a:|<x1> l: {|b:|!leave|}|c:|leave", "top-level block"},
  };
  for (const auto& [text, error] : kCases) ExpectError(text, error);
}

TEST_F(VerifierTest, Dominance) {
  const Case kCases[] = {
      {"a:|!%y = add %y, %x|leave", "operand 0 does not dominate"},
      {"a:|branch %c|-> b, c|b:|%y = add %x, 1|c:|!leave %y", "does not dominate"},
      {"a:|branch %c|-> b, c|b:|%y = add %x, 1|c:|!%z = phi %y, %x|leave", "does not dominate"},
      {"a:|<x1> l: {|b:|!%y = loop-phi %y, %x|loop-until %c|}|c:|leave", "does not dominate"},
      {"a:|<x1> l: {|b:|exit-if %c|%y = add %x, 1|loop-until %c|}|c:|!leave %y", "may be skipped"},
      {"a:|!store iv<l>, %p|<x1> l: {|b:|loop-until %c|}|c:|leave", "only in and after"},
      {"a:|<x1> l: {|b:|loop-until %c|}|c:|!leave vtc<l>", "no 'iterate'"},
      {"a:|<x1> l: materialized=vf {|b:|loop-until %c|}|c:|!leave vf<l>",
       "after it was materialized"},
  };
  for (const auto& [text, error] : kCases) ExpectError(text, error);
}

TEST_F(VerifierTest, Phases) {
  const Case kCases[] = {
      {"a:|!%v = load %p : <2 x i8>|leave", "before the vector phase"},
      {"phase vector|a:|<x1> l: kind=remainder {|b:|loop-until %c|}|c:|!%v = "
       "load %p : <2 x i8>|leave",
       "must stay scalar"},
      {"phase predicated|a:|<x1> l: kind=vector {|b:|!branch %c|-> c, "
       "c|c:|loop-until %c|}|d:|leave",
       "only around child loops"},
      {"phase vector|a:|!<x1> l: kind=vector {|b:|loop-until %c|}|c:|leave", "must be widened"},
      {"phase vector|a:|<x1> l: kind=vector widened {|b:|store %x, %p|!exit-if "
       "%c|loop-until %c|}|"
       "c:|leave",
       "no store may precede"},
      {"phase lowered|a:|<x1> l: {|b:|loop-until %c|}|c:|!leave vf<l>", "must be materialized"},
  };
  for (const auto& [text, error] : kCases) ExpectError(text, error);
}

TEST_F(VerifierTest, TheRemainderKeepsItsBranchesInEveryPhase) {
  const auto plan = Parse(
      "phase predicated|a:|<x1> l: kind=remainder {|b:|switch %x, 1|-> c, "
      "c|c:|loop-until %c|}|"
      "d:|leave");
  EXPECT_TRUE(plan.ok()) << plan.status();
}

TEST_F(VerifierTest, NamesTheRecipeAtFault) {
  const auto plan = Diamond();
  VPRecipe* add = &*plan->entry()->begin();
  add->RemoveOperand(0);
  const std::optional<VerifierError> error = Verify(*plan);
  ASSERT_TRUE(error);
  EXPECT_EQ(error->recipe, add);
  EXPECT_EQ(error->message, "'add' (%y) in block 'a': it cannot have 1 operands");
}

TEST_F(VerifierTest, EdgesAreListedAtBothEnds) {
  const auto plan = Diamond();
  plan->root().exiting()->SetPredecessorOrder({plan->entry(), plan->entry()});
  EXPECT_THAT(ErrorOf(*plan), HasSubstr("do not match its edges"));
}

TEST_F(VerifierTest, UseListsStayWithinThePlan) {
  const auto plan = Diamond();
  VPRecipe* add = &*plan->entry()->begin();
  {
    const VPRecipe stray(Opcode::kLeave, add->result(), {});
    EXPECT_THAT(ErrorOf(*plan), HasSubstr("it has a user outside the plan"));
  }
  {
    const VPRecipe stray(Opcode::kLeave, add->operand(0), {});
    EXPECT_THAT(ErrorOf(*plan), HasSubstr("operand 0 has a user outside the plan"));
  }
  std::unique_ptr<VPRecipe> removed = plan->entry()->Remove(add);
  EXPECT_THAT(ErrorOf(*plan), HasSubstr("not defined in this plan"));
  plan->entry()->Insert(plan->entry()->begin(), std::move(removed));
  EXPECT_EQ(ErrorOf(*plan), "");
}

TEST_F(VerifierTest, LiveInsAreUnique) {
  const auto plan = Diamond();
  VPRecipe* add = &*plan->entry()->begin();
  VPValue* x = add->operand(0);
  for (VPValue* original : {x, cast<VPValue>(plan->GetInt(x->scalar_type(), 1))}) {
    VPExternalDef twin(cast<VPExternalDef>(original)->description());
    add->SetOperand(0, &twin);
    EXPECT_THAT(ErrorOf(*plan), HasSubstr("one live-in for its value"));
    add->SetOperand(0, x);
  }
}

TEST_F(VerifierTest, PlanInfo) {
  auto plan = Diamond();
  plan->GetLiveIn({.type = llvm::Type::getVoidTy(context_), .name = "%v"});
  EXPECT_THAT(ErrorOf(*plan), HasSubstr("the live-in '%v' has a type"));
  plan = Diamond();
  plan->info().variants.emplace_back();
  EXPECT_THAT(ErrorOf(*plan), HasSubstr("vector variant"));
  plan = Diamond();
  plan->info().separations[{2, 1}] = Separation::kApart;
  EXPECT_THAT(ErrorOf(*plan), HasSubstr("the lower first"));
}

}  // namespace
}  // namespace vplan
