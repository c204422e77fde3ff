// Proves with Z3 that each rule keeps the value of what it replaces, unless that is poison.
//
// A rule's left side is built as recipes, for each choice of widths that makes it valid. The rule
// is applied to them as a pass would apply it, and the recipes before and after go to the solver.

#include <z3++.h>

#include <map>

#include "gtest/gtest.h"
#include "llvm/IR/DerivedTypes.h"
#include "llvm/IR/LLVMContext.h"
#include "passes/cleanup/simplification_rules.h"
#include "vplan/ir/identities.h"
#include "vplan/verifier/type_rules.h"

namespace vplan {
namespace {

using Kind = PatternNode::Kind;

struct Term {
  z3::expr bits;
  z3::expr is_poison;
};

// The meaning of recipes, as opcodes.def gives it.
class Semantics {
 public:
  explicit Semantics(z3::context& z3) : z3_(z3) {}

  Term Of(const VPValue* value) {
    if (auto known = terms_.find(value); known != terms_.end()) return known->second;
    Term term = {Fresh(z3_.bv_sort(value->bits())), Fresh(z3_.bool_sort())};
    if (const llvm::APInt* constant = AsInteger(value)) {
      term = {z3_.bv_val(constant->getZExtValue(), value->bits()), z3_.bool_val(false)};
    } else if (IsPoison(value)) {
      term.is_poison = z3_.bool_val(true);
    } else if (value->def()) {
      term = Compute(*value->def(), term.bits);
    }
    return terms_.emplace(value, term).first->second;
  }

 private:
  z3::expr Fresh(const z3::sort& sort) {
    return z3_.constant(("v" + std::to_string(++names_)).c_str(), sort);
  }

  static Term Choose(const Term& condition, const Term& a, const Term& b) {
    const z3::expr holds = condition.bits == 1;
    return {z3::ite(holds, a.bits, b.bits),
            condition.is_poison || z3::ite(holds, a.is_poison, b.is_poison)};
  }

  Term Compute(const VPRecipe& recipe, const z3::expr& arbitrary) {
    const Term x = Of(recipe.operand(0));
    const Term y = Of(recipe.operands().back());
    const z3::expr& a = x.bits;
    const z3::expr& b = y.bits;
    const z3::expr poison = x.is_poison || y.is_poison;
    const unsigned bits = recipe.result()->bits();
    auto truth = [&](int value) { return Term{z3_.bv_val(value, 1), z3_.bool_val(false)}; };
    auto shifted = [&](const z3::expr& value) {
      return Term{value, poison || z3::uge(b, z3_.bv_val(bits, bits))};
    };
    switch (recipe.opcode()) {
        // clang-format off
      case Opcode::kAdd: case Opcode::kGep: return {a + b, poison};
      case Opcode::kSub: return {a - b, poison};
      case Opcode::kMul: return {a * b, poison};
      case Opcode::kUDiv: return {z3::udiv(a, b), poison || b == 0};
      case Opcode::kSDiv: return {a / b, poison || b == 0};
      case Opcode::kShl: return shifted(z3::shl(a, b));
      case Opcode::kLShr: return shifted(z3::lshr(a, b));
      case Opcode::kAShr: return shifted(z3::ashr(a, b));
      case Opcode::kAnd: return {a & b, poison};
      case Opcode::kOr: return {a | b, poison};
      case Opcode::kXor: return {a ^ b, poison};
      case Opcode::kNot: return {~a, poison};
      case Opcode::kTrunc: return {a.extract(bits - 1, 0), poison};
      case Opcode::kZExt: return {z3::zext(a, bits - a.get_sort().bv_size()), poison};
      case Opcode::kSExt: return {z3::sext(a, bits - a.get_sort().bv_size()), poison};
      case Opcode::kFreeze: return {z3::ite(poison, arbitrary, a), z3_.bool_val(false)};
      case Opcode::kLogicalAnd: return Choose(x, y, truth(0));
      case Opcode::kLogicalOr: return Choose(x, truth(1), y);
      case Opcode::kSelect: return Choose(x, Of(recipe.operand(1)), y);
      default: break;
    }
    switch (recipe.Get(Attr::kIntrinsic)) {
      case llvm::Intrinsic::smin: return {z3::ite(a < b, a, b), poison};
      case llvm::Intrinsic::smax: return {z3::ite(a < b, b, a), poison};
      case llvm::Intrinsic::umin: return {z3::ite(z3::ult(a, b), a, b), poison};
      case llvm::Intrinsic::umax: return {z3::ite(z3::ult(a, b), b, a), poison};
      default: break;
        // clang-format on
    }
    ADD_FAILURE() << "teach this test the meaning of " << InfoOf(recipe.opcode()).spelling.str();
    return x;
  }

  z3::context& z3_;
  std::map<const VPValue*, Term> terms_;
  int names_ = 0;
};

// Builds the instances of a pattern one after the other, by counting through its open choices.
class Instances {
 public:
  explicit Instances(VPBuilder& builder) : builder_(builder), plan_(builder.plan()) {}

  // Null if this instance is not valid.
  VPValue* Build(const Pattern& pattern) {
    used_ = 0;
    variables_.clear();
    return Build(pattern.root(), PickType());
  }

  bool Next() {
    choices_.resize(used_);
    while (!choices_.empty() && ++choices_.back().first == choices_.back().second)
      choices_.pop_back();
    return !choices_.empty();
  }

 private:
  unsigned Pick(unsigned ways) {
    if (used_ == choices_.size()) choices_.emplace_back(0, ways);
    return choices_[used_++].first;
  }

  llvm::Type* PickType() {
    constexpr unsigned kWidths[] = {1, 8, 16, 32, 64};
    const unsigned index = Pick(std::size(kWidths) + 1);
    return index < std::size(kWidths) ? plan_.IntType(kWidths[index])
                                      : llvm::PointerType::getUnqual(plan_.context());
  }

  VPValue* Build(const PatternNode& node, llvm::Type* type) {
    std::vector<const PatternNode*> children;
    for (unsigned offset = 1; offset < node.size; offset += children.back()->size)
      children.push_back(&node + offset);
    if (node.kind == Kind::kRecipe) return BuildRecipe(node, children, type);
    if (node.kind == Kind::kBoth) return Build(*children[1], type);
    if (node.kind == Kind::kEither) return Build(*children[Pick(2)], type);
    if (node.kind == Kind::kPoison) return plan_.GetPoison(type);
    if (node.kind == Kind::kVariable) {
      VPValue*& variable = variables_[node.detail];
      if (!variable) variable = plan_.GetLiveIn({.type = type, .name = "%v"});
      return variable;
    }
    if (!type->isIntegerTy()) return nullptr;
    if (node.kind == Kind::kSignedMin)
      return plan_.GetInt(llvm::APInt::getSignedMinValue(BitsOf(type)));
    if (node.kind == Kind::kSignedMax)
      return plan_.GetInt(llvm::APInt::getSignedMaxValue(BitsOf(type)));
    return plan_.GetInt(type, node.detail);
  }

  VPValue* BuildRecipe(const PatternNode& node, std::vector<const PatternNode*> children,
                       llvm::Type* type) {
    if (node.any_order && Pick(2)) std::swap(children[0], children[1]);
    std::vector<VPValue*> operands;
    for (const PatternNode* child : children) {
      llvm::Type* wanted = InfoOf(node.opcode).traits & kCast ? PickType() : type;
      if (node.opcode == Opcode::kSelect && operands.empty()) wanted = plan_.mask_type();
      if (node.opcode == Opcode::kGep && !operands.empty()) wanted = plan_.index_type();
      operands.push_back(Build(*child, wanted));
      if (!operands.back()) return nullptr;
    }
    VPRecipe* recipe = builder_.Create(node.opcode, operands, VPType::Scalar(type));
    if (node.opcode == Opcode::kGep) recipe->Set(Attr::kScale, 1);
    if (node.opcode == Opcode::kIntrinsic) recipe->Set(Attr::kIntrinsic, node.detail);
    return CheckTypeRules(*recipe) ? nullptr : recipe->result();
  }

  VPBuilder& builder_;
  VPlan& plan_;
  std::map<int64_t, VPValue*> variables_;
  std::vector<std::pair<unsigned, unsigned>> choices_;  // The way taken, and how many there are.
  size_t used_ = 0;
};

testing::AssertionResult IsProved(const Rule& rule) {
  llvm::LLVMContext context;
  VPlan plan(context);
  VPBuilder builder = VPBuilder::AtEnd(plan.root().AddBasicBlock("entry"));
  Instances instances(builder);
  z3::context z3;
  int proofs = 0;
  do {
    const VPValue* before = instances.Build(rule.from);
    const VPValue* after = before ? Rewrite(*before->def(), rule, &builder) : nullptr;
    if (!after) continue;
    if (after->type() != before->type())
      return testing::AssertionFailure() << "it changes the type";
    Semantics semantics(z3);
    const Term from = semantics.Of(before);
    const Term to = semantics.Of(after);
    z3::solver solver(z3, "QF_BV");
    solver.add(!from.is_poison && (to.is_poison || from.bits != to.bits));
    if (solver.check() != z3::unsat) {
      return testing::AssertionFailure()
             << from.bits << " is not " << to.bits << " for " << solver.get_model();
    }
    ++proofs;
  } while (instances.Next());
  return proofs > 0 ? testing::AssertionSuccess()
                    : testing::AssertionFailure() << "it never applies";
}

TEST(RulesTest, EachIdentityHolds) {
  for (const auto [number, rule] : llvm::enumerate(Identities()))
    EXPECT_TRUE(IsProved(rule)) << "rule " << number;
}

TEST(RulesTest, EachSimplificationHolds) {
  for (const auto [number, rule] : llvm::enumerate(SimplificationRules()))
    EXPECT_TRUE(IsProved(rule)) << "rule " << number;
}

TEST(RulesTest, AWrongRuleIsRefuted) {
  const Pattern a = Variable(0);
  const Pattern b = Variable(1);
  EXPECT_FALSE(IsProved({AnyOrder(Sub(a, kZero)), a}));
  EXPECT_FALSE(IsProved({ZExt(SExt(a)), SExt(a)}));
  // These two differ only in their poison.
  EXPECT_FALSE(IsProved({LogicalAnd(a, b), LogicalAnd(b, a)}));
  EXPECT_FALSE(IsProved({Freeze(a), a}));
}

}  // namespace
}  // namespace vplan
