// Which iterations of a nest touch the same memory. All answers rely on the tree's guard: arrays do
// not overlap, and subscripts stay within their rows.

#ifndef VPLAN_NEST_DEPENDENCES_H_
#define VPLAN_NEST_DEPENDENCES_H_

#include <set>
#include <vector>

#include "vplan/nest/tree.h"

namespace vplan::nest {

// All the runs of a load or a store within some node.
struct Site {
  Access access;
  bool writes = false;
  Inequalities domain;  // From the loops within that node.
  Symbols indices;      // Of those loops.
};

// In order. The loads of expressions are left out, since nothing writes what they read.
std::vector<Site> SitesIn(const Node& node);

// In a relation between two sites, this stands for an index of the second.
inline Polynomial Second(Symbol index) { return Of(index | Symbol{1} << 30); }

// Whether two sites may touch one byte, which one of them writes, where `known` holds. Each has its
// own values of its `indices`. They share all other symbols.
bool MayConflict(const Site& first, const Site& second, const Inequalities& known);
bool MayConflict(const std::vector<Site>& first, const std::vector<Site>& second,
                 const Inequalities& known);

// Whether `first` may conflict with `second` of a later iteration. Both are in `loop`'s body.
bool MayConflictLater(const Node& loop, std::vector<Site> first, std::vector<Site> second,
                      const Inequalities& known);

// For each of some loops, outermost first: whether the later of two conflicting accesses has a
// lower index there (-1), the same (0) or a higher one (1). The first that is not 0 is 1.
using Direction = std::vector<int>;

// The directions of all conflicts within `loop`, at the levels `indices`. Those are its own and
// some inside it, and each encloses all accesses. A conflict within one iteration has none.
std::set<Direction> DirectionsOf(const Node& loop, const std::vector<Symbol>& indices,
                                 const Inequalities& known);

inline bool IsIndependent(const Node& loop, const Inequalities& known) {
  return DirectionsOf(loop, {loop.symbol}, known).empty();
}

}  // namespace vplan::nest

#endif  // VPLAN_NEST_DEPENDENCES_H_
