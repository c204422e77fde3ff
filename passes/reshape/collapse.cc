#include "passes/reshape/collapse.h"

#include "llvm/ADT/STLExtras.h"
#include "vplan/nest/dependences.h"

namespace vplan::nest {

std::optional<Node> Collapse(Tree& tree, const Node& outer, const Inequalities& known) {
  if (outer.body.size() != 1 || !outer.body.front().IsLoop()) return std::nullopt;
  Node inner = outer.body.front();
  if (!inner.IsInnermost()) {
    std::optional<Node> collapsed = Collapse(tree, inner, Both(known, outer.Domain()));
    if (!collapsed) return std::nullopt;
    inner = std::move(*collapsed);
  }
  const std::optional<Polynomial> rows = outer.Count();
  const std::optional<Polynomial> length = inner.Count();
  if (!rows || !length || Mentions(inner.lower.front(), outer.symbol) ||
      Mentions(*length, outer.symbol) || !Implies(known, *rows))
    return std::nullopt;

  // A variable goes on from one row to the next, or there is none.
  if (inner.carried.size() != outer.carried.size()) return std::nullopt;
  for (Carried& carried : inner.carried) {
    auto is = [](const Expr* expr, Symbol variable) {
      return expr->Is(Expr::Kind::kVariable) && expr->variable == variable;
    };
    const auto whole = llvm::find_if(outer.carried, [&](const Carried& other) {
      return is(carried.start, other.inside) && is(other.next, carried.after);
    });
    if (whole == outer.carried.end()) return std::nullopt;
    carried = {carried.inside, whole->after, whole->start, carried.next};
  }
  const Symbols used = SymbolsIn(inner);
  if (llvm::any_of(outer.carried,
                   [&](const Carried& whole) { return used.contains(whole.inside); }))
    return std::nullopt;

  auto goes_on = [&](const Polynomial& value) {
    return value.CoefficientOf(outer.symbol) == value.CoefficientOf(inner.symbol) * *length;
  };
  const std::vector<const Access*> accesses = AccessesIn(inner);
  // An access that moves shows that the product of the counts does not overflow.
  if (llvm::none_of(accesses,
                    [&](const Access* access) { return access->IsConsecutive(inner.symbol); }) ||
      !llvm::all_of(accesses, [&](const Access* access) { return goes_on(access->offset); }) ||
      !llvm::all_of(ExprsIn(inner), [&](const Expr* expr) { return goes_on(expr->polynomial); }))
    return std::nullopt;

  std::vector<Symbol> indices;
  ForEachNode(outer, [&](const Node& node) {
    if (node.IsLoop()) indices.push_back(node.symbol);
  });
  inner.independent = DirectionsOf(outer, indices, known).empty();
  tree.Substitute(inner, outer.symbol, outer.lower.front());
  inner.upper = {inner.lower.front() + *rows * *length};
  ForEachNode(inner, [](Node& node) { node.access.subscripts.clear(); });
  return inner;
}

}  // namespace vplan::nest
