#include "vplan/analysis/masks.h"

#include <random>

#include "gtest/gtest.h"
#include "llvm/IR/LLVMContext.h"
#include "vplan/ir/builder.h"

namespace vplan {
namespace {

class MasksTest : public testing::Test {
 protected:
  VPValue* Leaf() { return plan_.GetLiveIn({.type = plan_.mask_type(), .name = "%m"}); }
  VPValue* Make(Opcode opcode, llvm::ArrayRef<VPValue*> operands) {
    return builder_.Value(opcode, operands, operands.front()->type());
  }

  llvm::LLVMContext context_;
  VPlan plan_{context_};
  VPBuilder builder_ = VPBuilder::AtEnd(plan_.root().AddBasicBlock("entry"));
};

TEST_F(MasksTest, AgreesWithTruthTables) {
  std::vector<std::pair<VPValue*, uint8_t>> masks = {
      {Leaf(), 0xAA}, {Leaf(), 0xCC}, {Leaf(), 0xF0}};
  std::mt19937 random(1);
  while (masks.size() < 120) {
    const auto [a, x] = masks[random() % masks.size()];
    const auto [b, y] = masks[random() % masks.size()];
    const auto [c, z] = masks[random() % masks.size()];
    masks.emplace_back(Make(Opcode::kNot, a), ~x);
    masks.emplace_back(Make(Opcode::kLogicalAnd, {a, b}), x & y);
    masks.emplace_back(Make(Opcode::kOr, {b, c}), y | z);
    masks.emplace_back(Make(Opcode::kXor, {a, c}), x ^ z);
    masks.emplace_back(Make(Opcode::kSelect, {a, b, c}), (x & y) | (~x & z));
  }
  masks.emplace_back(nullptr, 0xFF);
  for (const auto& [a, x] : masks) {
    for (const auto& [b, y] : masks) {
      ASSERT_EQ(Implies(a, b), (x & ~y) == 0);
      ASSERT_EQ(AreEquivalent(a, b), x == y);
      ASSERT_TRUE(!AreIdentical(a, b) || x == y);
    }
  }
}

TEST_F(MasksTest, EquivalentMasksMayDifferInTheirPoison) {
  VPValue* a = Leaf();
  VPValue* b = Leaf();
  auto neither = [&](VPValue* x, VPValue* y) {
    return Make(Opcode::kNot, Make(Opcode::kLogicalOr, {x, y}));
  };
  EXPECT_TRUE(AreEquivalent(neither(a, b), neither(b, a)));
  EXPECT_FALSE(AreIdentical(neither(a, b), neither(b, a)));
  EXPECT_TRUE(AreIdentical(neither(a, b), neither(a, b)));
  EXPECT_FALSE(AreIdentical(Make(Opcode::kFreeze, a), Make(Opcode::kFreeze, a)));
}

TEST_F(MasksTest, AHugeMaskGivesTheCallersDefault) {
  VPValue* first = Leaf();
  VPValue* all = first;
  for (int i = 0; i < 1000; ++i) all = Make(Opcode::kLogicalAnd, {all, Leaf()});
  EXPECT_FALSE(Implies(all, first));
  EXPECT_TRUE(Implies(first, all, /*if_unsure=*/true));
}

}  // namespace
}  // namespace vplan
