#include "passes/reshape/distribute.h"

#include <bitset>

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include "passes/reshape/variables.h"
#include "vplan/nest/dependences.h"

namespace vplan::nest {
namespace {

constexpr size_t kMaxUnits = 48;
using UnitSet = std::bitset<kMaxUnits>;

// A node of the body, or a variable that the loop carries.
struct Unit {
  Symbols defines;
  Symbols uses;
  std::vector<Site> sites;
  bool is_loop = false;
  bool is_serial = false;
  UnitSet after;  // The units that must not be in a later loop than this one.
};

std::vector<Unit> UnitsOf(const Node& loop, const Inequalities& known) {
  std::vector<Unit> units;
  for (const Node& node : loop.body)
    units.push_back({DefinedBy(node), SymbolsIn(node), SitesIn(node), !node.IsAccess()});
  for (const Carried& carried : loop.carried) {
    units.push_back({.defines = {carried.inside},
                     .uses = carried.next->symbols,
                     .is_serial = !carried.next->associative});
  }
  const Inequalities inside = Both(known, loop.Domain());
  for (const auto [a, first] : llvm::enumerate(units)) {
    first.after.set(a);
    for (const auto [b, second] : llvm::enumerate(units)) {
      if (llvm::any_of(first.defines,
                       [&](Symbol symbol) { return second.uses.contains(symbol); })) {
        first.after.set(b);
        second.after.set(a);
      }
      if ((a < b && MayConflict(first.sites, second.sites, inside)) ||
          (a != b && MayConflictLater(loop, first.sites, second.sites, known)))
        second.after.set(a);
    }
  }
  for (const auto [via, step] : llvm::enumerate(units)) {
    for (Unit& unit : units) {
      if (unit.after[via]) unit.after |= step.after;
    }
  }
  return units;
}

Node Select(const Node& loop, const UnitSet& units) {
  Node part = loop;
  part.body.clear();
  part.carried.clear();
  for (const auto [at, node] : llvm::enumerate(loop.body)) {
    if (units[at]) part.body.push_back(node);
  }
  for (const auto [at, carried] : llvm::enumerate(loop.carried)) {
    if (units[loop.body.size() + at]) part.carried.push_back(carried);
  }
  return part;
}

}  // namespace

Nodes Distribute(Tree& tree, Node loop, const Inequalities& known) {
  const Inequalities inside = Both(known, loop.Domain());
  for (Node& node : std::exchange(loop.body, {})) {
    llvm::append_range(loop.body, node.IsLoop() ? Distribute(tree, std::move(node), inside)
                                                : Nodes{std::move(node)});
  }
  Node loose = loop;
  ReloadStored(tree, loose.body, inside);
  const size_t size = loose.body.size() + loose.carried.size();
  if (size < 2 || size > kMaxUnits) return {loop};

  const std::vector<Unit> units = UnitsOf(loose, known);
  enum class Sort : uint8_t { kNest, kSerial, kIndependent };
  std::vector<std::pair<UnitSet, Sort>> groups;
  for (UnitSet done; done.count() < size;) {
    // The first unit that waits only for its own cycle.
    auto is_ready = [&](size_t at) {
      const UnitSet waits = units[at].after & ~done;
      return !done[at] && llvm::all_of(llvm::seq(size), [&](size_t other) {
        return !waits[other] || units[other].after[at];
      });
    };
    const UnitSet cycle = units[*llvm::find_if(llvm::seq(size), is_ready)].after & ~done;
    done |= cycle;
    auto has = [&](bool Unit::* trait) {
      return llvm::any_of(llvm::seq(size),
                          [&](size_t at) { return cycle[at] && units[at].*trait; });
    };
    Sort sort = Sort::kNest;
    if (!has(&Unit::is_loop)) {
      const bool is_serial = has(&Unit::is_serial) || !IsIndependent(Select(loose, cycle), known);
      sort = is_serial ? Sort::kSerial : Sort::kIndependent;
    }
    if (sort == Sort::kNest || groups.empty() || groups.back().second != sort)
      groups.emplace_back(UnitSet(), sort);
    groups.back().first |= cycle;
  }
  if (groups.size() == 1) return {loop};
  Nodes loops;
  for (const UnitSet& group : llvm::make_first_range(groups)) loops.push_back(Select(loose, group));
  return loops;
}

}  // namespace vplan::nest
