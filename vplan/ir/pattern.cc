#include "vplan/ir/pattern.h"

namespace vplan {
namespace {

using Kind = PatternNode::Kind;

llvm::SmallVector<const PatternNode*, 3> ChildrenOf(const PatternNode& node) {
  llvm::SmallVector<const PatternNode*, 3> children;
  for (unsigned offset = 1; offset < node.size; offset += children.back()->size) {
    children.push_back(&node + offset);
  }
  return children;
}

llvm::APInt ConstantOf(const PatternNode& node, unsigned bits) {
  if (node.kind == Kind::kSignedMin) return llvm::APInt::getSignedMinValue(bits);
  if (node.kind == Kind::kSignedMax) return llvm::APInt::getSignedMaxValue(bits);
  return llvm::APInt(64, node.detail).sextOrTrunc(bits);
}

class Matcher {
 public:
  bool Matches(const PatternNode& node, VPValue* value) {
    switch (node.kind) {
      case Kind::kAnything:
        return true;
      case Kind::kVariable:
      case Kind::kBind:
        if (const VPValue* earlier = ValueOf(node)) return earlier == value;
        bound_.emplace_back(&node, value);
        return true;
      case Kind::kExactly:
        return value == node.value;
      case Kind::kAnyInteger:
        bound_.emplace_back(&node, value);
        return AsInteger(value) != nullptr;
      case Kind::kInteger:
      case Kind::kSignedMin:
      case Kind::kSignedMax:
        return AsInteger(value) && *AsInteger(value) == ConstantOf(node, value->bits());
      case Kind::kPoison:
        return IsPoison(value);
      case Kind::kRecipe:
        return value->def() && Matches(node, *value->def());
      case Kind::kBoth:
        return llvm::all_of(ChildrenOf(node),
                            [&](const PatternNode* child) { return Matches(*child, value); });
      case Kind::kEither:
        return llvm::any_of(ChildrenOf(node),
                            [&](const PatternNode* child) { return Try(child, value); });
    }
    llvm_unreachable("not a kind of node");
  }

  bool Matches(const PatternNode& node, const VPRecipe& recipe) {
    if (!recipe.Is(node.opcode)) return false;
    if (node.detail != 0 &&
        node.detail != recipe.Get(recipe.Is(Opcode::kICmp) ? Attr::kPredicate : Attr::kIntrinsic)) {
      return false;
    }
    llvm::SmallVector<const PatternNode*, 3> children = ChildrenOf(node);
    if (children.size() > recipe.inputs().size()) return false;
    if (Try(children, recipe.inputs())) return true;
    if (!node.any_order) return false;
    std::swap(children[0], children[1]);
    return Try(children, recipe.inputs());
  }

  // What a variable or a slot is bound to, or null.
  VPValue* ValueOf(const PatternNode& name) const {
    for (const auto& [node, value] : bound_) {
      if (node->kind != name.kind) continue;
      if (name.kind == Kind::kBind ? node->value_slot == name.value_slot
                                   : node->detail == name.detail) {
        return value;
      }
    }
    return nullptr;
  }

  void FillSlots() const {
    for (const auto& [node, value] : bound_) {
      if (node->kind == Kind::kBind) *node->value_slot = value;
      if (node->kind == Kind::kAnyInteger) *node->integer_slot = AsInteger(value);
    }
  }

 private:
  // Forgets what it bound if it fails.
  bool Try(llvm::ArrayRef<const PatternNode*> nodes, llvm::ArrayRef<VPValue*> values) {
    const size_t known = bound_.size();
    for (const auto [node, value] : llvm::zip(nodes, values)) {
      if (Matches(*node, value)) continue;
      bound_.truncate(known);
      return false;
    }
    return true;
  }

  llvm::SmallVector<std::pair<const PatternNode*, VPValue*>, 6> bound_;
};

VPValue* Build(const PatternNode& node, const Matcher& match, const VPRecipe& replaced,
               VPBuilder* builder) {
  const VPValue* like = replaced.result();
  if (node.kind == Kind::kVariable) return match.ValueOf(node);
  if (node.kind != Kind::kRecipe) return replaced.plan().GetInt(ConstantOf(node, like->bits()));
  llvm::SmallVector<VPValue*, 3> in;
  for (const PatternNode* child : ChildrenOf(node))
    in.push_back(Build(*child, match, replaced, builder));
  switch (node.opcode) {
    case Opcode::kZExt:
    case Opcode::kSExt:
      return builder->Resize(in[0], like->scalar_type(), node.opcode == Opcode::kSExt);
    case Opcode::kNot:
      return builder->Not(in[0]);
    case Opcode::kLogicalAnd:
      return builder->And(in[0], in[1]);
    case Opcode::kLogicalOr:
      return builder->Or(in[0], in[1]);
    case Opcode::kSelect:
      return builder->Select(in[0], in[1], in[2]);
    case Opcode::kICmp:
      return builder->Compare(static_cast<Predicate>(node.detail), in[0], in[1]);
    case Opcode::kIntrinsic:
      return builder->Intrinsic(node.detail, in);
    default:
      return builder->Binary(node.opcode, in[0], in[1]);
  }
}

}  // namespace

bool Match(const VPValue* value, const Pattern& pattern) {
  Matcher matcher;
  if (!value || !matcher.Matches(pattern.root(), const_cast<VPValue*>(value))) return false;
  matcher.FillSlots();
  return true;
}

VPValue* Rewrite(const VPRecipe& recipe, llvm::ArrayRef<Rule> rules, VPBuilder* builder) {
  for (const Rule& rule : rules) {
    if (!recipe.Is(rule.from.root().opcode)) continue;
    Matcher matcher;
    if (!matcher.Matches(rule.from.root(), recipe) || (rule.applies && !rule.applies(recipe)))
      continue;
    return Build(rule.to.root(), matcher, recipe, builder);
  }
  return nullptr;
}

}  // namespace vplan
