// Matches the recipes that define a value against a pattern that shows their shape:
//
//   VPValue* a = nullptr;
//   VPValue* b = nullptr;
//   if (Match(value, Abs(Sub(ZExt(Bind(a)), ZExt(Bind(b)))))) ...
//
// Matching changes nothing in the plan, and sets the bound variables only if it succeeds. It looks
// at opcodes and operands, never at flags or masks. A constant also matches a broadcast of it.
//
// A pattern is plain data, so it also serves as one side of a `Rule`, which a test can prove.

#ifndef VPLAN_IR_PATTERN_H_
#define VPLAN_IR_PATTERN_H_

#include <algorithm>
#include <array>

#include "llvm/IR/Intrinsics.h"
#include "vplan/ir/builder.h"

namespace vplan {

struct PatternNode {
  enum class Kind : uint8_t {
    kAnything,
    kVariable,    // Number `detail` of a rule's.
    kBind,        // Anything, which goes to `*value_slot`.
    kExactly,     // `value`.
    kAnyInteger,  // A constant, which goes to `*integer_slot`.
    kInteger,     // `detail`, wrapped to the value's width.
    kSignedMin,
    kSignedMax,
    kPoison,
    kRecipe,  // With `opcode`, and with `detail` as its predicate or intrinsic if it has one.
    kBoth,    // Each of the two children matches the value itself.
    kEither,
  };

  Kind kind = Kind::kAnything;
  Opcode opcode = Opcode::kAdd;
  bool any_order = false;  // Of the first two operands.
  uint8_t size = 1;        // Its children follow it: this counts them, and theirs, and itself.
  int64_t detail = 0;
  union {
    const VPValue* value = nullptr;
    VPValue** value_slot;
    const llvm::APInt** integer_slot;
  };
};

class Pattern {
 public:
  template <typename... Children>
  constexpr explicit Pattern(const PatternNode& root, const Children&... children) : nodes_{root} {
    (Append(children), ...);
  }

  constexpr const PatternNode& root() const { return nodes_.front(); }
  constexpr PatternNode& root() { return nodes_.front(); }

 private:
  constexpr void Append(const Pattern& child) {
    for (unsigned i = 0; i < child.root().size; ++i) nodes_.at(root().size++) = child.nodes_[i];
  }

  std::array<PatternNode, 12> nodes_;
};

bool Match(const VPValue* value, const Pattern& pattern);

// Leaves.
constexpr Pattern Any() { return Pattern({}); }
constexpr Pattern Bind(VPValue*& slot) {
  return Pattern({.kind = PatternNode::Kind::kBind, .value_slot = &slot});
}
constexpr Pattern Bind(const llvm::APInt*& slot) {
  return Pattern({.kind = PatternNode::Kind::kAnyInteger, .integer_slot = &slot});
}
constexpr Pattern Exactly(const VPValue* value) {
  return Pattern({.kind = PatternNode::Kind::kExactly, .value = value});
}
constexpr Pattern Integer(int64_t number) {
  return Pattern({.kind = PatternNode::Kind::kInteger, .detail = number});
}
inline constexpr Pattern kZero = Integer(0);
inline constexpr Pattern kOne = Integer(1);
inline constexpr Pattern kAllOnes = Integer(-1);
inline constexpr Pattern kFalse = kZero;
inline constexpr Pattern kTrue = kOne;
inline constexpr Pattern kSignedMin({.kind = PatternNode::Kind::kSignedMin});
inline constexpr Pattern kSignedMax({.kind = PatternNode::Kind::kSignedMax});
inline constexpr Pattern kPoison({.kind = PatternNode::Kind::kPoison});

// `As(Bind(x), Not(Any()))` matches a negation, and binds the negation itself.
constexpr Pattern As(const Pattern& name, const Pattern& shape) {
  return Pattern({.kind = PatternNode::Kind::kBoth}, name, shape);
}
constexpr Pattern Either(const Pattern& first, const Pattern& second) {
  return Pattern({.kind = PatternNode::Kind::kEither}, first, second);
}
// Also matches with the first two operands swapped.
constexpr Pattern AnyOrder(Pattern recipe) {
  recipe.root().any_order = true;
  return recipe;
}

// Recipes. Operands beyond those in the pattern may be anything.
constexpr Pattern RecipeOf(Opcode opcode, const auto&... operands) {
  return Pattern({.kind = PatternNode::Kind::kRecipe, .opcode = opcode}, operands...);
}
constexpr Pattern IntrinsicOf(llvm::Intrinsic::ID id, const auto&... operands) {
  return Pattern({.kind = PatternNode::Kind::kRecipe, .opcode = Opcode::kIntrinsic, .detail = id},
                 operands...);
}
constexpr Pattern ICmp(Predicate predicate, const Pattern& a, const Pattern& b) {
  return Pattern({.kind = PatternNode::Kind::kRecipe,
                  .opcode = Opcode::kICmp,
                  .detail = static_cast<int64_t>(predicate)},
                 a, b);
}
// clang-format off
constexpr Pattern Not(const Pattern& a) { return RecipeOf(Opcode::kNot, a); }
constexpr Pattern Freeze(const Pattern& a) { return RecipeOf(Opcode::kFreeze, a); }
constexpr Pattern Trunc(const Pattern& a) { return RecipeOf(Opcode::kTrunc, a); }
constexpr Pattern ZExt(const Pattern& a) { return RecipeOf(Opcode::kZExt, a); }
constexpr Pattern SExt(const Pattern& a) { return RecipeOf(Opcode::kSExt, a); }
constexpr Pattern Broadcast(const Pattern& a) { return RecipeOf(Opcode::kBroadcast, a); }
constexpr Pattern Reverse(const Pattern& a) { return RecipeOf(Opcode::kReverse, a); }
constexpr Pattern Abs(const Pattern& a) { return IntrinsicOf(llvm::Intrinsic::abs, a); }
// clang-format on
constexpr Pattern Add(const Pattern& a, const Pattern& b) { return RecipeOf(Opcode::kAdd, a, b); }
constexpr Pattern Sub(const Pattern& a, const Pattern& b) { return RecipeOf(Opcode::kSub, a, b); }
constexpr Pattern Mul(const Pattern& a, const Pattern& b) { return RecipeOf(Opcode::kMul, a, b); }
constexpr Pattern UDiv(const Pattern& a, const Pattern& b) { return RecipeOf(Opcode::kUDiv, a, b); }
constexpr Pattern SDiv(const Pattern& a, const Pattern& b) { return RecipeOf(Opcode::kSDiv, a, b); }
constexpr Pattern Shl(const Pattern& a, const Pattern& b) { return RecipeOf(Opcode::kShl, a, b); }
constexpr Pattern LShr(const Pattern& a, const Pattern& b) { return RecipeOf(Opcode::kLShr, a, b); }
constexpr Pattern AShr(const Pattern& a, const Pattern& b) { return RecipeOf(Opcode::kAShr, a, b); }
constexpr Pattern And(const Pattern& a, const Pattern& b) { return RecipeOf(Opcode::kAnd, a, b); }
constexpr Pattern Or(const Pattern& a, const Pattern& b) { return RecipeOf(Opcode::kOr, a, b); }
constexpr Pattern Xor(const Pattern& a, const Pattern& b) { return RecipeOf(Opcode::kXor, a, b); }
constexpr Pattern Gep(const Pattern& a, const Pattern& b) { return RecipeOf(Opcode::kGep, a, b); }
constexpr Pattern LogicalAnd(const Pattern& a, const Pattern& b) {
  return RecipeOf(Opcode::kLogicalAnd, a, b);
}
constexpr Pattern LogicalOr(const Pattern& a, const Pattern& b) {
  return RecipeOf(Opcode::kLogicalOr, a, b);
}
constexpr Pattern SMin(const Pattern& a, const Pattern& b) {
  return IntrinsicOf(llvm::Intrinsic::smin, a, b);
}
constexpr Pattern SMax(const Pattern& a, const Pattern& b) {
  return IntrinsicOf(llvm::Intrinsic::smax, a, b);
}
constexpr Pattern UMin(const Pattern& a, const Pattern& b) {
  return IntrinsicOf(llvm::Intrinsic::umin, a, b);
}
constexpr Pattern UMax(const Pattern& a, const Pattern& b) {
  return IntrinsicOf(llvm::Intrinsic::umax, a, b);
}

constexpr Pattern Select(const Pattern& condition, const Pattern& a, const Pattern& b) {
  return RecipeOf(Opcode::kSelect, condition, a, b);
}

// Rules.

// Where it stands twice in a rule, it must match the same value twice.
constexpr Pattern Variable(int number) {
  return Pattern({.kind = PatternNode::Kind::kVariable, .detail = number});
}

// What matches `from` may be replaced by `to`. There, a constant has the type of the replaced
// value, and `ZExt` or `SExt` extends or truncates to that type.
struct Rule {
  Pattern from;
  Pattern to;
  bool (*applies)(const VPRecipe&) = nullptr;  // A further condition on the replaced recipe.
};

// What the first rule that matches makes of `recipe`, or null. A constant comes back as a scalar.
// `builder` may be null if each rule yields a variable or a constant.
VPValue* Rewrite(const VPRecipe& recipe, llvm::ArrayRef<Rule> rules, VPBuilder* builder);

}  // namespace vplan

#endif  // VPLAN_IR_PATTERN_H_
