// The core of the plan: values, recipes, blocks, the builder, dominators and
// cloning.

#include <random>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "llvm/IR/LLVMContext.h"
#include "vplan/ir/builder.h"
#include "vplan/ir/clone.h"
#include "vplan/ir/dominators.h"
#include "vplan/text/parser.h"
#include "vplan/text/printer.h"
#include "vplan/verifier/verifier.h"

namespace vplan {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::UnorderedElementsAre;

constexpr char kPlan[] = R"(plan {
  phase vector
  live-in %p : ptr
  live-in %n : i64
entry:
  %k = trunc %n : i32
<x1> main.loop: kind=vector vf=4 widened {
  main.body:
    iterate 0, %n
    %at = gep %p, iv<main.loop> {scale=8}
    %re, %im = load-group %at [0, 1] {factor=2} : <4 x i32>
    %square = mul nsw %re, %re
    %m = icmp ne %square, %im
    %ms = unpack %m : [4 x i1]
    %ims = unpack %im : [4 x i32]
    %q = sdiv %k, %ims if %ms
  <xVFxUF> pred: {
    pred.entry:
      branch-on-mask %ms
      -> pred.if, pred.continue
    pred.if:
      store %q, %p
    pred.continue:
  }
  main.latch:
    %b = blend %re, %m, %square
    %first = extract %b, 0 : i32
    %low = slice %b {part=0} : <2 x i32>
    %high = slice %b {part=1} : <2 x i32>
    branch-on-count iv<main.loop>, vtc<main.loop>
}
exit:
  leave %first
})";

std::vector<std::string> Names(const auto& blocks) {
  std::vector<std::string> names;
  for (const VPBlock* block : blocks) names.push_back(block->name());
  return names;
}

class IrTest : public testing::Test {
 protected:
  VPValue* Value(llvm::StringRef name) {
    for (VPRecipe* recipe : RecipesIn(plan_->root())) {
      for (VPResult* result : recipe->results()) {
        if (result->name() == name) return result;
      }
    }
    return nullptr;
  }
  VPRecipe* Recipe(llvm::StringRef name) { return Value(name)->def(); }
  VPBlock* Block(llvm::StringRef name) {
    const auto blocks = BlocksIn(plan_->root());
    return *llvm::find_if(blocks, [&](VPBlock* block) { return block->name() == name; });
  }

  llvm::LLVMContext context_;
  std::unique_ptr<VPlan> plan_ = ParsePlan(kPlan, context_).value();
  VPRegionBlock* loop_ = plan_->VectorLoops().front();
};

TEST_F(IrTest, AValueListsEachUse) {
  EXPECT_THAT(llvm::to_vector(Value("re")->users()),
              UnorderedElementsAre(Recipe("square"), Recipe("square"), Recipe("b")));
  EXPECT_EQ(Value("re")->SingleUser(), nullptr);
  Recipe("b")->SetOperand(0, Value("im"));
  EXPECT_EQ(Value("re")->SingleUser(), Recipe("square"));
  EXPECT_FALSE(Value("re")->HasOneUse());
  EXPECT_TRUE(Value("at")->HasOneUse());
}

TEST_F(IrTest, ReplacesAllUsesOrSome) {
  Value("re")->ReplaceUsesIf(Value("im"), [](const VPUse& use) { return use.index == 1; });
  EXPECT_THAT(Recipe("square")->operands(), ElementsAre(Value("re"), Value("im")));
  Value("re")->ReplaceAllUsesWith(Value("im"));
  EXPECT_FALSE(Value("re")->HasUses());
  EXPECT_EQ(Value("im")->uses().size(), 5U);
}

TEST_F(IrTest, UseListsFollowAnyEditOfAUser) {
  const std::vector<VPValue*> values = {Value("re"), Value("im"), Value("square")};
  VPRecipe user(Opcode::kLeave, {}, {});
  std::mt19937 random(1);
  for (int step = 0; step < 500; ++step) {
    auto value = [&] { return values[random() % values.size()]; };
    auto index = [&] { return random() % user.num_operands(); };
    user.AddOperand(value());
    user.SetOperand(index(), value());
    user.SwapOperands(index(), index());
    if (step % 7 == 0) user.ReplaceUsesOf(value(), value());
    if (step % 9 != 0) user.RemoveOperand(index());
    for (VPValue* used : values) {
      for (const VPUse& use : used->uses()) ASSERT_EQ(use.user->operand(use.index), used);
      ASSERT_EQ(llvm::count(used->users(), &user), llvm::count(user.operands(), used));
    }
  }
}

TEST_F(IrTest, SettingAnOperandChecksItsType) {
  EXPECT_DEATH(Recipe("square")->SetOperand(0, Value("m")), "another type");
}

TEST_F(IrTest, KnowsWhereAValueIsDefined) {
  EXPECT_TRUE(Value("k")->IsDefinedOutsideLoops());
  EXPECT_TRUE(loop_->vf()->IsDefinedOutsideLoops());
  EXPECT_EQ(Value("q")->DefiningLoop(), loop_);
  EXPECT_TRUE(loop_->Defines(loop_->canonical_iv()));
  EXPECT_FALSE(loop_->Defines(plan_->GetIndex(1)));
}

TEST_F(IrTest, OneLiveInPerConstantOrIrValue) {
  EXPECT_EQ(plan_->GetIndex(-1), plan_->GetInt(llvm::APInt::getAllOnes(64)));
  EXPECT_NE(plan_->GetIndex(1), plan_->GetBool(true));
  EXPECT_EQ(cast<VPConstantInt>(plan_->GetIndex(7))->value(), 7);
  EXPECT_FALSE(isa<VPConstantInt>(plan_->GetPoison(plan_->index_type())));

  const int handles[2] = {};
  auto get = [&](const int* handle) {
    return plan_->GetLiveIn({.type = plan_->index_type(), .name = "%v", .handle = handle});
  };
  EXPECT_EQ(get(&handles[0]), get(&handles[0]));
  EXPECT_EQ(get(&handles[1])->description().name, "%v.1");
  EXPECT_FALSE(isa<VPConstant>(get(&handles[1])));
  static_assert(std::is_same_v<decltype(get(nullptr)->description()), const LiveIn&>);
}

TEST_F(IrTest, MaterializingHandsOverTheUses) {
  VPValue* count = plan_->GetIndex(16);
  loop_->vector_trip_count()->Materialize(count);
  VPRecipe* latch = loop_->exiting()->terminator();
  EXPECT_EQ(latch->operand(1), count);
  EXPECT_FALSE(Verify(*plan_));
  latch->SetOperand(1, loop_->vector_trip_count());
  EXPECT_THAT(Verify(*plan_)->message, HasSubstr("after it was materialized"));
}

TEST_F(IrTest, ARecipeDefinesZeroOneOrSeveralValues) {
  EXPECT_EQ(loop_->iterate()->num_results(), 0U);
  EXPECT_THAT(llvm::to_vector(Recipe("re")->results()), ElementsAre(Value("re"), Value("im")));
  EXPECT_TRUE(Recipe("im")->HasUsedResult());
  EXPECT_FALSE(Recipe("low")->HasUsedResult());
}

TEST_F(IrTest, KnowsWhatARecipeMayDo) {
  const VPRecipe& store = *cast<VPBasicBlock>(Block("pred.if"))->begin();
  EXPECT_TRUE(store.MayWrite() && store.HasSideEffects() && !store.MayRead());
  EXPECT_TRUE(Recipe("re")->MayRead() && !Recipe("re")->HasSideEffects());
  EXPECT_TRUE(Recipe("square")->IsPure());
  EXPECT_TRUE(Recipe("q")->MayTrap());
  Recipe("q")->SetOperand(1, plan_->GetInt(plan_->IntType(32), -1));
  EXPECT_TRUE(Recipe("q")->MayTrap());
  Recipe("q")->SetOperand(1, plan_->GetInt(plan_->IntType(32), 3));
  EXPECT_FALSE(Recipe("q")->MayTrap());
}

TEST_F(IrTest, LaneDemand) {
  EXPECT_TRUE(Recipe("re")->UsesOnlyFirstLane(0));
  EXPECT_TRUE(Recipe("first")->UsesOnlyFirstLane(0));
  EXPECT_FALSE(Recipe("square")->UsesScalars(0));
  EXPECT_TRUE(Recipe("q")->UsesScalars(1));
  EXPECT_FALSE(Recipe("q")->UsesOnlyFirstLane(1));
  EXPECT_TRUE(Recipe("low")->UsesOnlyFirstPart(0));
  EXPECT_FALSE(Recipe("high")->UsesOnlyFirstPart(0));
}

TEST_F(IrTest, BlendsNameTheirOperands) {
  const auto* blend = cast<VPBlendRecipe>(Recipe("b"));
  EXPECT_EQ(blend->num_incoming(), 2U);
  EXPECT_EQ(blend->incoming_mask(0), nullptr);
  EXPECT_EQ(blend->incoming_mask(1), Value("m"));
  EXPECT_EQ(blend->incoming_value(1), Value("square"));
  EXPECT_FALSE(isa<VPInstruction>(blend));
}

TEST_F(IrTest, AReplicateRecipeClonesWithItsMask) {
  EXPECT_FALSE(isa<VPReplicateRecipe>(Recipe("ims")));
  VPRecipe* copy = VPBuilder::After(Recipe("q")).Insert(Recipe("q")->Clone());
  EXPECT_TRUE(cast<VPReplicateRecipe>(copy)->IsPredicated());
  EXPECT_TRUE(copy->IsSameOperation(*Recipe("q")));
  EXPECT_EQ(copy->source_id(), Recipe("q")->id());
  EXPECT_NE(copy->id(), Recipe("q")->id());
  copy->SetMask(nullptr);
  EXPECT_EQ(PrintRecipe(*copy), "REPLICATE ir<%q#2> = sdiv ir<%k>, ir<%ims> : [4 x i32]");
}

TEST_F(IrTest, MovesAndErasesRecipes) {
  Recipe("high")->MoveBefore(Recipe("first"));
  Recipe("first")->MoveToEnd(loop_->exiting());
  Recipe("low")->Erase();
  Recipe("b")->ReplaceWith(Value("re"));
  std::vector<Opcode> opcodes;
  for (const VPRecipe& recipe : *loop_->exiting()) opcodes.push_back(recipe.opcode());
  EXPECT_THAT(opcodes, ElementsAre(Opcode::kSlice, Opcode::kExtract, Opcode::kBranchOnCount));
  EXPECT_FALSE(Verify(*plan_));
}

TEST_F(IrTest, TheBuilderFoldsAndBroadcasts) {
  VPBuilder builder = VPBuilder::Before(Recipe("first"));
  EXPECT_EQ(builder.Add(builder.Index(2), builder.Index(3)), builder.Index(5));
  EXPECT_EQ(builder.Mul(Value("k"), builder.Int(Value("k"), 1)), Value("k"));
  EXPECT_EQ(builder.And(nullptr, Value("m")), Value("m"));
  const VPRecipe* sum = builder.Add(Value("k"), Value("re"))->def();
  EXPECT_TRUE(sum->operand(0)->def()->Is(Opcode::kBroadcast));
  EXPECT_EQ(sum->source_id(), Recipe("first")->id());
  EXPECT_FALSE(Verify(*plan_));
}

TEST_F(IrTest, TraversalsAreShallowOrDeep) {
  EXPECT_THAT(Names(loop_->blocks()), ElementsAre("main.body", "pred", "main.latch"));
  EXPECT_THAT(Names(BasicBlocksIn(*loop_)),
              ElementsAre("main.body", "pred.entry", "pred.if", "pred.continue", "main.latch"));
  EXPECT_THAT(LoopsIn(plan_->root()), ElementsAre(loop_));
  EXPECT_EQ(Block("pred.if")->EnclosingLoop(), loop_);
}

TEST_F(IrTest, SplitsAndErasesBlocks) {
  VPBasicBlock* rest = loop_->entry()->SplitAt(Recipe("m")->getIterator(), "main.body");
  loop_->entry()->AddSuccessor(rest);
  loop_->EraseBlock(Block("pred"));
  rest->AddSuccessor(loop_->exiting());
  EXPECT_THAT(Names(loop_->blocks()), ElementsAre("main.body", "main.body.1", "main.latch"));
  EXPECT_FALSE(Value("q")->HasUses());
  EXPECT_FALSE(Verify(*plan_));
}

TEST_F(IrTest, DominanceCrossesRegions) {
  const Dominators dominators(plan_->root());
  EXPECT_TRUE(dominators.Dominates(Block("pred.entry"), Block("exit")));
  EXPECT_FALSE(dominators.Dominates(Block("pred.if"), Block("main.latch")));
  EXPECT_EQ(dominators.ImmediateDominator(loop_), plan_->entry());
  const PostDominators post(*loop_);
  EXPECT_TRUE(post.PostDominates(Block("pred"), Block("pred.if")));
  EXPECT_EQ(post.ImmediatePostDominator(Block("pred.entry")), Block("pred.continue"));
  EXPECT_EQ(post.ImmediatePostDominator(loop_->exiting()), nullptr);
}

// Whether a path from `from` that avoids `avoided` can end at a block without
// further edges.
bool Escapes(const VPBlock* from, const VPBlock* avoided, bool forward) {
  const auto edges = forward ? from->successors() : from->predecessors();
  return from != avoided && (edges.empty() || llvm::any_of(edges, [&](const VPBlock* next) {
                               return Escapes(next, avoided, forward);
                             }));
}

TEST_F(IrTest, DominanceAgreesWithASearchOfAllPaths) {
  std::mt19937 random(1);
  for (int round = 0; round < 100; ++round) {
    VPlan plan(context_);
    std::vector<VPBlock*> blocks = {plan.root().AddBasicBlock("b")};
    while (blocks.size() < 10) {
      VPBlock* block = plan.root().AddBasicBlock("b");
      for (int edges = 1 + random() % 2; edges > 0; --edges) {
        blocks[random() % blocks.size()]->AddSuccessor(block);
      }
      blocks.push_back(block);
    }
    const Dominators dominators(plan.root());
    const PostDominators post(plan.root());
    for (const VPBlock* a : blocks) {
      for (const VPBlock* b : blocks) {
        ASSERT_EQ(dominators.Dominates(a, b), !Escapes(b, a, false));
        ASSERT_EQ(post.PostDominates(a, b), !Escapes(b, a, true));
      }
    }
  }
}

TEST_F(IrTest, ACloneSharesDescriptionsButNoUses) {
  const std::string text = PrintPlan(*plan_);
  const unsigned id = Recipe("q")->id();
  const std::vector<const LiveIn*> inputs = plan_->Inputs();
  std::unique_ptr<VPlan> clone = plan_->Clone();
  EXPECT_FALSE(Verify(*plan_));
  plan_ = std::move(clone);
  EXPECT_FALSE(Verify(*plan_));
  EXPECT_EQ(PrintPlan(*plan_), text);
  EXPECT_EQ(Recipe("q")->id(), id);
  EXPECT_EQ(plan_->Inputs(), inputs);
}

TEST_F(IrTest, ClonesALoopWithinItsPlan) {
  Cloner cloner("epilogue");
  cloner.Map(Value("k"), plan_->GetInt(plan_->IntType(32), 9));
  cloner.CloneBlocks(loop_, plan_->root(), loop_);
  const VPRegionBlock* copy = cloner.CopyOf(loop_);
  EXPECT_EQ(copy->name(), "epilogue.loop");
  EXPECT_EQ(cloner[Value("at")]->def()->operand(1), copy->canonical_iv());
  EXPECT_EQ(*AsInteger(cloner[Value("q")]->def()->operand(0)), 9);
}

}  // namespace
}  // namespace vplan
