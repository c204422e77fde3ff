#include "passes/reshape/variables.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/STLExtras.h"
#include "vplan/nest/dependences.h"

namespace vplan::nest {
namespace {

using Kind = Node::Kind;

bool IsPlain(const Access& access) { return !access.mask && !access.pointer; }

bool Runs(const Node& loop, const Inequalities& known) {
  return llvm::all_of(loop.lower, [&](const Polynomial& lower) {
    return llvm::all_of(loop.upper,
                        [&](const auto& upper) { return Implies(known, Below(lower, upper)); });
  });
}

bool MayWrite(llvm::ArrayRef<Node> nodes, const Access& access, const Inequalities& known) {
  return llvm::any_of(
      nodes, [&](const Node& node) { return MayConflict(SitesIn(node), {{access}}, known); });
}

// The elements that hold `value` once `nodes` have run.
std::vector<Access> HomesOf(const Expr* value, llvm::ArrayRef<Node> nodes,
                            const Inequalities& known) {
  std::vector<Access> homes;
  if (value->Is(Expr::Kind::kLoad) && IsPlain(value->access)) homes.push_back(value->access);
  for (const auto [at, node] : llvm::enumerate(nodes)) {
    const bool loads =
        node.Is(Kind::kLoad) && value->Is(Expr::Kind::kVariable) && value->variable == node.symbol;
    if ((loads || node.value == value) && IsPlain(node.access) &&
        !MayWrite(nodes.drop_front(at + 1), node.access, known))
      homes.push_back(node.access);
  }
  return homes;
}

bool ReloadOne(Tree& tree, Nodes& nodes, size_t at, const Inequalities& known) {
  Node& loop = nodes[at];
  const Polynomial one(1);
  for (const auto [number, carried] : llvm::enumerate(loop.carried)) {
    const auto starts = HomesOf(carried.start, llvm::ArrayRef(nodes).take_front(at), known);
    if (starts.empty()) continue;
    for (const Access& home : HomesOf(carried.next, loop.body, Both(known, loop.Domain()))) {
      const Access first = home.With(loop.symbol, loop.lower.front() - one);
      if (llvm::none_of(starts, [&](const Access& start) { return start.SamePlace(first); }))
        continue;
      const Access previous = home.With(loop.symbol, Of(loop.symbol) - one);
      const Carried old = carried;
      if (tree.arrays[home.array].written) {
        Node last = LoadNode(old.after, home.With(loop.symbol, loop.upper.front() - one));
        loop.carried.erase(loop.carried.begin() + number);
        loop.body.insert(loop.body.begin(), LoadNode(old.inside, previous));
        nodes.insert(nodes.begin() + at + 1, std::move(last));
      } else {
        // The variable stays for what may use its last value.
        carried = {tree.NewSymbol(), old.after, tree.Poison(home.type), old.next};
        tree.Define(loop, old.inside, tree.Load(previous));
      }
      return true;
    }
  }
  return false;
}

// Returns the load that must now come before the loop.
std::optional<Node> CarryOne(Tree& tree, Node& loop, const Inequalities& inside) {
  const llvm::ArrayRef<Node> body = loop.body;
  for (const auto [at, load] : llvm::enumerate(body)) {
    if (!load.Is(Kind::kLoad) || !IsPlain(load.access)) continue;
    const Access next = load.access.With(loop.symbol, Of(loop.symbol) + Polynomial(1));
    for (const auto [later, store] : llvm::enumerate(body)) {
      if (!store.Is(Kind::kStore) || store.access.mask || !store.access.SamePlace(next) ||
          MayWrite(body.drop_front(later + 1), next, inside) ||
          MayWrite(body.take_front(at), load.access, inside))
        continue;
      Node first = LoadNode(tree.NewSymbol(), load.access.With(loop.symbol, loop.lower.front()));
      loop.carried.push_back(
          {load.symbol, tree.NewSymbol(), tree.Variable(first.symbol, next.type), store.value});
      loop.body.erase(loop.body.begin() + at);
      return first;
    }
  }
  return std::nullopt;
}

// Returns the store that must now come after the loop.
std::optional<Node> SinkOne(Tree& tree, Node& loop, const Inequalities& known) {
  for (const Node& store : llvm::reverse(loop.body)) {
    if (!store.Is(Kind::kStore) || !IsPlain(store.access) ||
        Mentions(store.access.offset, loop.symbol))
      continue;
    auto is_twin = [&](const Node& node) {
      return node.Is(Kind::kStore) && !node.access.mask && node.access.SamePlace(store.access);
    };
    Node rest = loop;
    llvm::erase_if(rest.body, is_twin);
    if (MayConflict(SitesIn(rest), {{store.access, /*writes=*/true}}, known)) continue;
    auto carries = [&](const Carried& carried) { return carried.next == store.value; };
    if (llvm::none_of(rest.carried, carries)) {
      const Expr* nothing = tree.Poison(store.value->type);
      rest.carried.push_back({tree.NewSymbol(), tree.NewSymbol(), nothing, store.value});
    }
    Node sunk = StoreNode(store.access, tree.Variable(llvm::find_if(rest.carried, carries)->after,
                                                      store.value->type));
    loop = std::move(rest);
    return sunk;
  }
  return std::nullopt;
}

void Sweep(Nodes& nodes, const Symbols& live) {
  for (Node& node : nodes) {
    Sweep(node.body, live);
    llvm::erase_if(node.carried, [&](const Carried& carried) {
      return !live.contains(carried.inside) && !live.contains(carried.after);
    });
  }
  llvm::erase_if(nodes, [&](const Node& node) {
    if (node.IsAccess()) return node.Is(Kind::kLoad) && !live.contains(node.symbol);
    return node.body.empty() && node.carried.empty();
  });
}

}  // namespace

void RemoveDeadCode(Tree& tree) {
  Symbols live;
  auto keep = [&](const std::vector<const Expr*>& exprs) {
    for (const Expr* expr : exprs) live.insert(expr->symbols.begin(), expr->symbols.end());
  };
  keep(tree.results);
  for (size_t before = -1; std::exchange(before, live.size()) != live.size();) {
    for (const Node& root : tree.body) {
      ForEachNode(root, [&](const Node& node) {
        if (node.Is(Kind::kStore) || (node.Is(Kind::kLoad) && live.contains(node.symbol)))
          keep(node.Roots());
        for (const Carried& carried : node.carried) {
          if (live.contains(carried.inside) || live.contains(carried.after))
            keep({carried.start, carried.next});
        }
      });
    }
  }
  Sweep(tree.body, live);
}

void ReloadCarried(Tree& tree, Nodes& nodes, const Inequalities& known) {
  for (size_t at = 0; at < nodes.size(); ++at) {
    if (nodes[at].IsAccess()) continue;
    ReloadCarried(tree, nodes[at].body, Both(known, nodes[at].Domain()));
    if (nodes[at].carried.empty() || !Runs(nodes[at], known)) continue;
    while (ReloadOne(tree, nodes, at, known)) continue;
  }
}

void CarryInRegisters(Tree& tree, Nodes& nodes, const Inequalities& known) {
  for (size_t at = 0; at < nodes.size(); ++at) {
    if (nodes[at].IsAccess()) continue;
    const Inequalities inside = Both(known, nodes[at].Domain());
    CarryInRegisters(tree, nodes[at].body, inside);
    if (!nodes[at].Count() || !Runs(nodes[at], known)) continue;
    while (std::optional<Node> load = CarryOne(tree, nodes[at], inside))
      nodes.insert(nodes.begin() + at++, std::move(*load));
    while (std::optional<Node> store = SinkOne(tree, nodes[at], known))
      nodes.insert(nodes.begin() + at + 1, std::move(*store));
  }
}

void DecideTests(Tree& tree, Node& node, const Inequalities& known) {
  auto outcome = [&](const Expr* test) -> std::optional<bool> {
    const bool negates = test && test->Is(Expr::Kind::kNot);
    if (negates) test = test->operands.front();
    if (!test || !test->Is(Expr::Kind::kTest)) return std::nullopt;
    const Polynomial& inequality = test->operands.front()->polynomial;
    if (Implies(known, inequality)) return !negates;
    return Implies(known, Negation(inequality)) ? std::optional(negates) : std::nullopt;
  };
  tree.Rewrite(node, [&](const Expr* expr) {
    if (expr->Is(Expr::Kind::kSelect)) {
      if (const std::optional<bool> holds = outcome(expr->operands[0]))
        return expr->operands[*holds ? 1 : 2];
    }
    if (outcome(expr->access.mask) != true) return expr;
    Access access = expr->access;
    access.mask = nullptr;
    return tree.Load(std::move(access));
  });
  for (const Node& part : Nodes(node.body)) {
    if (part.Is(Kind::kLoad) && outcome(part.access.mask) == false)
      tree.Define(node, part.symbol, tree.Poison(part.access.type));
  }
  llvm::erase_if(node.body, [&](const Node& part) { return outcome(part.access.mask) == false; });
  ForEachNode(node, [&](Node& part) {
    if (outcome(part.access.mask) == true) part.access.mask = nullptr;
  });
}

void ReloadStored(Tree& tree, Nodes& nodes, const Inequalities& known) {
  for (size_t at = 0; at < nodes.size(); ++at) {
    const Expr* value = nodes[at].value;
    const Access access = nodes[at].access;
    if (!value || value->symbols.empty() || !IsPlain(access)) continue;
    for (size_t user = at + 1; user < nodes.size(); ++user) {
      if (MayWrite(nodes[user - 1], access, known) && user - 1 != at) break;
      if (!llvm::is_contained(ExprsIn(nodes[user]), value)) continue;
      const Symbol variable = tree.NewSymbol();
      tree.Replace(nodes[user], value, tree.Variable(variable, value->type));
      nodes.insert(nodes.begin() + user++, LoadNode(variable, access));
    }
  }
}

}  // namespace vplan::nest
