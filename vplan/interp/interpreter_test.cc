#include "vplan/interp/interpreter.h"

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "llvm/IR/LLVMContext.h"
#include "vplan/text/parser.h"

namespace vplan {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

constexpr uint64_t kObject = Memory::kArenaBytes + 3 * kPageBytes;

// Keeps the lanes of each value named `r`, as text.
class Recorder : public RunObserver {
 public:
  void AfterRecipe(const VPRecipe& recipe, llvm::ArrayRef<const Lanes*> operands,
                   llvm::ArrayRef<const Lanes*> results) override {
    for (auto [value, lanes] : llvm::zip(recipe.results(), results)) {
      if (value->name() != "r") continue;
      std::string& text = seen.emplace_back();
      for (const Lane& lane : *lanes) {
        text += (text.empty() ? "" : " ") + FormatLane(lane, value->scalar_type());
      }
    }
  }

  std::vector<std::string> seen;
};

// `%p` points to an object of eight i32, 10 to 17.
class InterpreterTest : public testing::Test {
 protected:
  InterpreterTest() {
    inputs_.live_ins["%p"] = Lane::Int(64, kObject);
    inputs_.memory.SetObject({kObject, kObject + 32});
    for (int64_t i = 0; i < 8; ++i) inputs_.memory.Store(kObject + 4 * i, Lane::Int(32, 10 + i));
  }

  void Run(const std::string& body, uint64_t step_limit = 1000) {
    auto plan = ParsePlan("plan p {\nlive-in %p : ptr\n" + body + "\n}\n", context_);
    ASSERT_TRUE(plan.ok()) << plan.status();
    plan_ = std::move(*plan);
    recorder_.seen.clear();
    outcome_ = Interpreter(*plan_).Run(inputs_, &recorder_, step_limit);
  }

  // The last value of `%r` in straight-line code, or what went wrong. `%v` is <1, 2, 3, 4>, `%m` is
  // <false, true, false, true> and `%q` points to the last two elements.
  std::string Eval(const std::string& code) {
    Run("phase vector\nlive-in @f, @vf : ptr\nvariant @f -> @vf "
        "lanes=4\nentry:\n"
        "%v = build i32 1, i32 2, i32 3, i32 4 : <4 x i32>\n"
        "%m = build false, true, false, true : <4 x i1>\n"
        "%q = gep %p, 24\n" +
        code + "\nleave");
    if (outcome_.end != Outcome::End::kLeft) return outcome_.problem;
    return recorder_.seen.empty() ? "" : recorder_.seen.back();
  }

  // The object, with `*` after each element that was stored to.
  std::string Contents() const {
    std::string text;
    for (uint64_t at = kObject; at < kObject + 32; at += 4) {
      text += std::to_string(outcome_.memory.Load(at, 32).AsUnsigned());
      text += outcome_.memory.Get(at).marks & Memory::kWritten ? "* " : " ";
    }
    return text;
  }

  llvm::LLVMContext context_;
  std::unique_ptr<VPlan> plan_;
  Inputs inputs_;
  Recorder recorder_;
  Outcome outcome_;
};

TEST_F(InterpreterTest, FlagsMakePoison) {
  EXPECT_EQ(Eval("%r = add i8 127, i8 1"), "-128");
  EXPECT_EQ(Eval("%r = add nuw i8 127, i8 1"), "-128");
  EXPECT_EQ(Eval("%r = add nsw i8 127, i8 1"), "poison");
  EXPECT_EQ(Eval("%r = sub nuw i8 0, i8 1"), "poison");
  EXPECT_EQ(Eval("%r = mul nsw i8 16, i8 8"), "poison");
  EXPECT_EQ(Eval("%r = shl nuw i8 -128, i8 1"), "poison");
  EXPECT_EQ(Eval("%r = shl i8 1, i8 8"), "poison");
  EXPECT_EQ(Eval("%r = lshr exact i8 6, i8 1"), "3");
  EXPECT_EQ(Eval("%r = lshr exact i8 6, i8 2"), "poison");
  EXPECT_EQ(Eval("%r = sdiv exact i8 7, i8 2"), "poison");
  EXPECT_EQ(Eval("%r = or disjoint i8 3, i8 1"), "poison");
  EXPECT_EQ(Eval("%r = zext nneg i8 -1 : i32"), "poison");
  EXPECT_EQ(Eval("%r = trunc nsw i32 128 : i8"), "poison");
  EXPECT_EQ(Eval("%r = icmp samesign ult i8 1, i8 -1"), "poison");
  EXPECT_EQ(Eval("%r = fadd nnan float nan, float 1.0"), "poison");
  EXPECT_EQ(Eval("%r = fdiv ninf float 1.0, float 0.0"), "poison");
  EXPECT_EQ(Eval("%r = fptosi float 128.0 : i8"), "poison");
}

TEST_F(InterpreterTest, PoisonCountsOnlyWhereItDecides) {
  EXPECT_EQ(Eval("%r = select true, i8 1, i8 poison"), "1");
  EXPECT_EQ(Eval("%r = logical-and false, i1 poison"), "false");
  EXPECT_EQ(Eval("%r = and false, i1 poison"), "poison");
  EXPECT_EQ(Eval("%r = logical-or i1 poison, true"), "poison");
  EXPECT_EQ(Eval("%r = blend i8 poison, i1 poison, i8 2, true, i8 3"), "3");
  EXPECT_EQ(Eval("%r = freeze i8 poison"), "-1");
}

TEST_F(InterpreterTest, FloatsAreExact) {
  EXPECT_EQ(Eval("%r = fadd float -0.0, float -0.0"), "-0");
  EXPECT_EQ(Eval("%r = fadd float 16777216.0, float 1.0"), "16777216");
  EXPECT_EQ(Eval("%r = fcmp olt float nan, float 1.0"), "false");
  EXPECT_EQ(Eval("%r = fcmp ult float nan, float 1.0"), "true");
  EXPECT_EQ(Eval("%r = intrinsic llvm.minnum float nan, float 2.0 : float"), "2");
  EXPECT_EQ(Eval("%r = intrinsic llvm.minimum float nan, float 2.0 : float"), "NaN");
}

TEST_F(InterpreterTest, DivisionTrapsInActiveLanesOnly) {
  EXPECT_EQ(Eval("%r = udiv i8 1, i8 0"), "division by zero");
  EXPECT_EQ(Eval("%r = srem i8 -128, i8 -1"), "overflow in a division");
  EXPECT_EQ(Eval("%r = udiv i8 1, i8 poison"), "division by poison");
  EXPECT_EQ(Eval("%r = udiv i8 1, i8 0 if false"), "poison");
}

TEST_F(InterpreterTest, MovesLanes) {
  EXPECT_EQ(Eval("%r = reverse %v"), "4 3 2 1");
  EXPECT_EQ(Eval("%w = reverse %v\n%r = splice %v, %w {offset=1}"), "4 4 3 2");
  EXPECT_EQ(Eval("%r = shuffle %v, %v [7, -1, 0] : <3 x i32>"), "4 poison 1");
  EXPECT_EQ(Eval("%r = permute %v, %v : <4 x i32>"), "2 3 4 poison");
  EXPECT_EQ(Eval("%r = slice %v {part=1} : <2 x i32>"), "3 4");
  EXPECT_EQ(Eval("%r = insert %v, i32 9, 2 : <4 x i32>"), "1 2 9 4");
  EXPECT_EQ(Eval("%r = extract %v, 4 : i32"), "poison");
  EXPECT_EQ(Eval("%r = reinterpret %m : i4"), "-6");
  EXPECT_EQ(Eval("%l = unpack %v, %v : [8 x i32]\n%a, %r = pack %l : <4 x i32>"), "1 2 3 4");
}

TEST_F(InterpreterTest, ReducesLanes) {
  EXPECT_EQ(Eval("%r = reduce mul %v : i32"), "24");
  EXPECT_EQ(Eval("%r = count-active %m : i64"), "2");
  EXPECT_EQ(Eval("%r = first-active-lane %m : i64"), "1");
  EXPECT_EQ(Eval("%r = last-active-lane %m : i64"), "3");
  EXPECT_EQ(Eval("%n = insert %m, i1 poison, 2 : <4 x i1>\n%r = any %n : i1"), "poison");
  EXPECT_EQ(Eval("%b = broadcast i8 -1 : <8 x i8>\n%d = dot signed-a %v, %b, "
                 "%b : <4 x i32>\n"
                 "%r = reduce add %d : i32"),
            "-2030");
}

TEST_F(InterpreterTest, MakesSequences) {
  EXPECT_EQ(Eval("%r = widen-induction i8 100, i8 10, i64 1 : <4 x i8>"), "110 120 -126 -116");
  EXPECT_EQ(Eval("%r = widen-induction nsw i8 100, i8 10, i64 1 : <4 x i8>"),
            "110 120 poison poison");
  EXPECT_EQ(Eval("%r = active-lane-mask i64 -2, i64 -1 : <4 x i1>"), "true false false false");
  inputs_.vscale = 3;
  EXPECT_EQ(Eval("%r = step-vector : <vscale x 2 x i8>"), "0 1 2 3 4 5");
}

TEST_F(InterpreterTest, ObjectsAreBounded) {
  EXPECT_EQ(Eval("%r = load %q : <2 x i32>"), "16 17");
  EXPECT_THAT(Eval("%r = load %q : <4 x i32>"), HasSubstr("outside any object"));
  EXPECT_EQ(Eval("%n = active-lane-mask 0, 2 : <4 x i1>\n%r = load %q if %n : "
                 "<4 x i32>"),
            "16 17 poison poison");
  EXPECT_THAT(Eval("%r = load %q {align=16} : i32"), HasSubstr("alignment"));
  EXPECT_EQ(Eval("%e = gep inbounds %p, 32\n%r = icmp eq %e, %p"), "false");
  EXPECT_EQ(Eval("%r = gep inbounds %p, 33"), "poison");
  EXPECT_EQ(Eval("%r = load ptr poison : i32"), "poison in an address");
  EXPECT_EQ(Eval("%r = load %p if i1 poison : i32"), "poison in a mask");
}

TEST_F(InterpreterTest, LoadsAheadWithinAPage) {
  EXPECT_EQ(Eval("%w = load-ahead %q : <4 x i32>\n%r = extract %w, 1 : i32"), "17");
  EXPECT_THAT(Eval("%b = gep %p, -4\n%r = load-ahead %b : <4 x i32>"), HasSubstr("pages"));
}

TEST_F(InterpreterTest, StoresTouchTheirBytesAlone) {
  Eval("store %v, %p if %m");
  EXPECT_EQ(Contents(), "10 2* 12 4* 14 15 16 17 ");
  Eval("compress-store %v, %q if %m");
  EXPECT_EQ(Contents(), "10 11 12 13 14 15 2* 4* ");
  Eval("store-group %v, %p [0] {factor=2}");
  EXPECT_EQ(Contents(), "1* 11 2* 13 3* 15 4* 17 ");
  Eval("%a = broadcast %p : <4 x ptr>\nscatter %v, %a");
  EXPECT_EQ(Contents(), "4* 11 12 13 14 15 16 17 ");
  Eval("%x = load %p : i32\nstore %x, %p");
  EXPECT_EQ(Contents(), "10* 11 12 13 14 15 16 17 ");
}

TEST_F(InterpreterTest, LoadsInPatterns) {
  EXPECT_EQ(Eval("%a, %r = load-group %p [0, 1] {factor=2} : <4 x i32>"), "11 13 15 17");
  EXPECT_EQ(Eval("%r = expand-load %q if %m : <4 x i32>"), "poison 16 poison 17");
  EXPECT_EQ(Eval("store i32 poison, %p\n%r = load %p : <2 x i32>"), "poison 11");
}

TEST_F(InterpreterTest, AVariantIsItsScalarFunctionInEachLane) {
  const std::string scalar = Eval("%r = call @f, i32 3 : i32");
  EXPECT_EQ(outcome_.risky_calls.size(), 1);
  EXPECT_EQ(Eval("%w = call @vf, %v : <4 x i32>\n%r = extract %w, 2 : i32"), scalar);
  EXPECT_EQ(outcome_.risky_calls.size(), 4);
  EXPECT_NE(Eval("%r = call @f, i32 4 : i32"), scalar);
}

TEST_F(InterpreterTest, AConstantHoldsItsContents) {
  Run("live-in @t : ptr contents \"\\01\\02\"\nentry:\n%r = load @t : i16\n%s "
      "= load @t : i32\nleave");
  EXPECT_THAT(recorder_.seen, ElementsAre("513"));
  EXPECT_EQ(outcome_.end, Outcome::End::kUndefined);
}

TEST_F(InterpreterTest, LoopPhisChangeTogether) {
  Run(R"(entry:
         <x1> loop: {
           body:
             %a = loop-phi i32 1, %r
             %r = loop-phi i32 2, %a
             %done = icmp eq iv<loop>, 2
             loop-until %done
         }
         exit:
           %after = resume %r
           leave %r, %after {exit=1})");
  EXPECT_THAT(recorder_.seen, ElementsAre("2", "1", "2"));
  ASSERT_EQ(outcome_.live_outs.size(), 2);
  EXPECT_EQ(outcome_.live_outs[0].AsUnsigned(), 2);
  EXPECT_EQ(outcome_.live_outs[1].AsUnsigned(), 1);
}

TEST_F(InterpreterTest, AnAbandonedIterationHasNoEffect) {
  Run(R"(entry:
         <x1> loop: kind=vector {
           body:
             iterate 1, 8
             %at = gep %p, iv<loop> {scale=4}
             store i32 0, %at
             %stop = icmp eq iv<loop>, 3
             exit-if %stop
             branch-on-count iv<loop>, vtc<loop>
         }
         exit:
           %r = resume iv<loop>
           leave)");
  EXPECT_EQ(Contents(), "10 0* 0* 13 14 15 16 17 ");
  EXPECT_THAT(recorder_.seen, ElementsAre("3"));
  EXPECT_EQ(outcome_.vector_iterations.at(plan_->VectorLoops().front()), 2);
}

TEST_F(InterpreterTest, AReplicateRegionRunsLaneAfterLane) {
  Run(R"(phase vector
         entry:
         <x1> loop: kind=vector vf=4 widened folded {
           body:
             iterate 0, 7
             %on = active-lane-mask iv<loop>, 7 : <4 x i1>
             %lanes = unpack %on : [4 x i1]
           <xVFxUF> pred: {
             test:
               branch-on-mask %lanes
               -> work, join
             work:
               %at = scalar-steps %p, 4, iv<loop> : [4 x ptr]
               %x = load %at : [4 x i32]
               %next = gep %at, 4 : [4 x ptr]
               store %x, %next
             join:
               %y = pred-phi %x
           }
           latch:
             %r = pack %y : <4 x i32>
             branch-on-count iv<loop>, vtc<loop>
         }
         exit:
           leave)");
  EXPECT_EQ(Contents(), "10 10* 10* 10* 10* 10* 10* 10* ");
  EXPECT_THAT(recorder_.seen, ElementsAre("10 10 10 10", "10 10 10 poison"));
}

TEST_F(InterpreterTest, StopsAnEndlessLoop) {
  Run("entry:\n<x1> loop: {\nbody:\nloop-until false\n}\nexit:\nleave");
  EXPECT_EQ(outcome_.end, Outcome::End::kStopped);
}

TEST_F(InterpreterTest, ABranchOnPoisonIsUndefined) {
  Run("entry:\n<x1> loop: {\nbody:\nloop-until i1 poison\n}\nexit:\nleave");
  EXPECT_EQ(outcome_.end, Outcome::End::kUndefined);
  EXPECT_TRUE(outcome_.last->Is(Opcode::kLoopUntil));
}

}  // namespace
}  // namespace vplan
