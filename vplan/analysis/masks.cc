#include "vplan/analysis/masks.h"

#include <tuple>
#include <vector>

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/DenseSet.h"

namespace vplan {
namespace {

constexpr unsigned kMaxRecipes = 256;

// A binary decision diagram: equal functions are one node.
class Diagram {
 public:
  using Node = unsigned;
  static constexpr Node kFalse = 0;
  static constexpr Node kTrue = 1;

  // If so, its nodes mean nothing.
  bool overflowed() const { return recipes_ > kMaxRecipes || choices_.size() > kMaxChoices; }

  Node Of(const VPValue* mask) {
    if (!mask || AsInteger(mask)) return !mask || IsOne(mask) ? kTrue : kFalse;
    if (auto known = masks_.find(mask); known != masks_.end()) return known->second;
    if (++recipes_ > kMaxRecipes) return kFalse;
    const Node node = Compute(*mask);
    return masks_[mask] = node;
  }

  // condition ? a : b
  Node Choose(Node condition, Node a, Node b) {
    if (condition == kFalse) return b;
    if (condition == kTrue || a == b || overflowed()) return a;
    const Triple key = {condition, a, b};
    if (auto known = choices_.find(key); known != choices_.end()) return known->second;
    const unsigned test = std::min({nodes_[condition].test, nodes_[a].test, nodes_[b].test});
    auto given = [&](bool holds) {
      auto restrict = [&](Node node) {
        return nodes_[node].test == test ? nodes_[node].next[holds] : node;
      };
      return Choose(restrict(condition), restrict(a), restrict(b));
    };
    const Node if_false = given(false);
    const Node node = Branch(test, if_false, given(true));
    return choices_[key] = node;
  }

 private:
  using Triple = std::tuple<unsigned, unsigned, unsigned>;
  static constexpr size_t kMaxChoices = 4096;

  struct Decision {
    unsigned test = ~0U;
    Node next[2] = {};
  };

  Node Branch(unsigned test, Node if_false, Node if_true) {
    if (if_false == if_true) return if_true;
    const auto [entry, is_new] = branches_.try_emplace({test, if_false, if_true}, nodes_.size());
    if (is_new) nodes_.push_back({test, {if_false, if_true}});
    return entry->second;
  }

  Node Compute(const VPValue& mask) {
    const VPRecipe* def = mask.def();
    if (!def || !IsLogic(*def)) return Branch(recipes_, kFalse, kTrue);
    llvm::SmallVector<Node, 3> in;
    for (const VPValue* operand : def->operands()) in.push_back(Of(operand));
    switch (def->opcode()) {
        // clang-format off
      case Opcode::kNot: return Choose(in[0], kFalse, kTrue);
      case Opcode::kAnd: case Opcode::kLogicalAnd: return Choose(in[0], in[1], kFalse);
      case Opcode::kOr: case Opcode::kLogicalOr: return Choose(in[0], kTrue, in[1]);
      case Opcode::kXor: return Choose(in[0], Choose(in[1], kFalse, kTrue), in[1]);
      default: return Choose(in[0], in[1], in[2]);
        // clang-format on
    }
  }

  std::vector<Decision> nodes_ = {{}, {}};
  llvm::DenseMap<Triple, Node> branches_;
  llvm::DenseMap<Triple, Node> choices_;
  llvm::DenseMap<const VPValue*, Node> masks_;
  unsigned recipes_ = 0;
};

}  // namespace

bool IsLogic(const VPRecipe& recipe) {
  constexpr Opcode kLogic[] = {Opcode::kNot,       Opcode::kAnd, Opcode::kLogicalAnd, Opcode::kOr,
                               Opcode::kLogicalOr, Opcode::kXor, Opcode::kSelect};
  return llvm::is_contained(kLogic, recipe.opcode()) && recipe.result()->bits() == 1;
}

bool Implies(const VPValue* a, const VPValue* b, bool if_unsure) {
  if (!b || a == b) return true;
  Diagram diagram;
  const Diagram::Node premise = diagram.Of(a);
  const bool holds = diagram.Choose(premise, diagram.Of(b), Diagram::kTrue) == Diagram::kTrue;
  return diagram.overflowed() ? if_unsure : holds;
}

bool AreEquivalent(const VPValue* a, const VPValue* b, bool if_unsure) {
  if (a == b) return true;
  Diagram diagram;
  const Diagram::Node first = diagram.Of(a);
  const bool holds = first == diagram.Of(b);
  return diagram.overflowed() ? if_unsure : holds;
}

bool AreEquivalentWhere(Condition given, const VPValue* a, const VPValue* b) {
  Diagram diagram;
  const Diagram::Node premise = diagram.Of(given.value);
  auto restricted = [&](const VPValue* mask) {
    const Diagram::Node node = diagram.Of(mask);
    return given.holds_if ? diagram.Choose(premise, node, Diagram::kFalse)
                          : diagram.Choose(premise, Diagram::kFalse, node);
  };
  const Diagram::Node first = restricted(a);
  return first == restricted(b) && !diagram.overflowed();
}

bool AreIdentical(const VPValue* a, const VPValue* b) {
  using Pair = std::pair<const VPValue*, const VPValue*>;
  llvm::SmallVector<Pair> pending = {{a, b}};
  llvm::SmallDenseSet<Pair> seen;
  while (!pending.empty()) {
    const auto [x, y] = pending.pop_back_val();
    if (x == y || !seen.insert({x, y}).second) continue;
    if (!x || !y || !x->def() || !y->def() || seen.size() > kMaxRecipes) return false;
    const VPRecipe& first = *x->def();
    const VPRecipe& second = *y->def();
    if (first.IsSameOperation(second) && first.IsPure() && !first.Is(Opcode::kFreeze)) continue;
    if (!IsLogic(first) || !second.Is(first.opcode()) || first.flags() != second.flags())
      return false;
    for (const auto [p, q] : llvm::zip(first.operands(), second.operands()))
      pending.emplace_back(p, q);
  }
  return true;
}

Condition Condition::Of(VPValue* value, bool holds_if) {
  while (const VPRecipe* def = value->def()) {
    const bool moves_lanes = def->Is(Opcode::kReverse) || def->Is(Opcode::kBroadcast) ||
                             (def->Is(Opcode::kUnpack) && def->num_operands() == 1) ||
                             (def->Is(Opcode::kAny) && holds_if);
    if (!moves_lanes && !def->Is(Opcode::kNot)) break;
    holds_if ^= !moves_lanes;
    value = def->operand(0);
  }
  return {value, holds_if};
}

void Condition::CollectImplied(llvm::SmallVectorImpl<Condition>& implied, int depth) const {
  constexpr int kMaxDepth = 6;
  if (!llvm::is_contained(implied, *this)) implied.push_back(*this);
  const VPRecipe* both = DefinedBy(value, holds_if ? Opcode::kLogicalAnd : Opcode::kLogicalOr);
  if (!both || depth == kMaxDepth) return;
  for (VPValue* operand : both->operands())
    Of(operand, holds_if).CollectImplied(implied, depth + 1);
}

bool Condition::Implies(Condition wider) const {
  llvm::SmallVector<Condition> implied;
  CollectImplied(implied);
  return llvm::is_contained(implied, wider);
}

}  // namespace vplan
