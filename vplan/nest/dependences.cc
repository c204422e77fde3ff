#include "vplan/nest/dependences.h"

#include "llvm/ADT/STLExtras.h"

namespace vplan::nest {
namespace {

void Enclose(std::vector<Site>& sites, const Node& node) {
  for (Site& site : sites) {
    llvm::append_range(site.domain, node.Domain());
    if (node.IsLoop()) site.indices.insert(node.symbol);
  }
}

// What holds if two sites conflict. Null if they cannot.
std::optional<Inequalities> Conflict(const Site& first, const Site& second) {
  const Access& a = first.access;
  const Access& b = second.access;
  if (a.array != b.array || !(first.writes || second.writes)) return std::nullopt;
  auto rename = [&](Polynomial polynomial) {
    for (const Symbol index : second.indices)
      polynomial = Substitute(polynomial, index, Second(index));
    return polynomial;
  };
  Inequalities system = first.domain;
  for (const Polynomial& inequality : second.domain) system.push_back(rename(inequality));
  for (const auto [level, pair] : llvm::enumerate(llvm::zip(a.subscripts, b.subscripts))) {
    const auto& [x, other] = pair;
    const Polynomial y = rename(other);
    system.push_back(Below(x, y + Polynomial(level == 0 ? b.bytes : 1)));
    system.push_back(Below(y, x + Polynomial(level == 0 ? a.bytes : 1)));
  }
  return system;
}

void Refine(const Inequalities& system, const std::vector<Symbol>& indices, Direction& direction,
            std::set<Direction>& found) {
  const auto leading = llvm::find_if(direction, [](int sign) { return sign != 0; });
  if (direction.size() == indices.size()) {
    if (leading == direction.end()) return;
    Direction forward = direction;
    for (int& sign : forward) sign *= *leading;
    if (!found.contains(forward) && MayHold(system)) found.insert(std::move(forward));
    return;
  }
  if (!MayHold(system)) return;
  const Polynomial a = Of(indices[direction.size()]);
  const Polynomial b = Second(indices[direction.size()]);
  const Inequalities relations[] = {{Below(b, a)}, {a - b, b - a}, {Below(a, b)}};
  for (const int sign : {-1, 0, 1}) {
    direction.push_back(sign);
    Refine(Both(system, relations[sign + 1]), indices, direction, found);
    direction.pop_back();
  }
}

}  // namespace

std::vector<Site> SitesIn(const Node& node) {
  if (node.IsAccess()) return {{node.access, node.Is(Node::Kind::kStore)}};
  std::vector<Site> sites;
  for (const Node& child : node.body) llvm::append_range(sites, SitesIn(child));
  Enclose(sites, node);
  return sites;
}

bool MayConflict(const Site& first, const Site& second, const Inequalities& known) {
  const std::optional<Inequalities> system = Conflict(first, second);
  return system && MayHold(Both(*system, known));
}

bool MayConflict(const std::vector<Site>& first, const std::vector<Site>& second,
                 const Inequalities& known) {
  return llvm::any_of(first, [&](const Site& a) {
    return llvm::any_of(second, [&](const Site& b) { return MayConflict(a, b, known); });
  });
}

bool MayConflictLater(const Node& loop, std::vector<Site> first, std::vector<Site> second,
                      const Inequalities& known) {
  Enclose(first, loop);
  Enclose(second, loop);
  return MayConflict(first, second, Both(known, {Below(Of(loop.symbol), Second(loop.symbol))}));
}

std::set<Direction> DirectionsOf(const Node& loop, const std::vector<Symbol>& indices,
                                 const Inequalities& known) {
  const std::vector<Site> sites = SitesIn(loop);
  std::set<Direction> found;
  for (const auto [at, first] : llvm::enumerate(sites)) {
    for (const Site& second : llvm::drop_begin(sites, at)) {
      Direction direction;
      if (const std::optional<Inequalities> system = Conflict(first, second))
        Refine(Both(*system, known), indices, direction, found);
    }
  }
  return found;
}

}  // namespace vplan::nest
