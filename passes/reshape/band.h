#ifndef PASSES_RESHAPE_BAND_H_
#define PASSES_RESHAPE_BAND_H_

#include <optional>
#include <set>

#include "vplan/nest/dependences.h"

namespace vplan::nest {

// Loops that each hold nothing but the next, and carry no variable. They may run in any order that
// keeps each dependence pointing forward. Their bounds follow from the set of iterations, so a
// triangle can be turned too:
//
//   for (j = 0; j < n; j++) for (i = j; i < n; i++)  =>  for (i = 0; i < n; i++) for (j = 0; j <= i; j++)
class Band {
 public:
  using Order = std::vector<unsigned>;  // Levels, from the outermost.

  // `known` holds around `root`. Both must outlive this. It is empty if `root` carries a variable.
  Band(const Node& root, const Inequalities& known);

  unsigned size() const { return loops_.size(); }
  const Node& loop(unsigned level) const { return *loops_[level]; }
  Symbol index(unsigned level) const { return loops_[level]->symbol; }
  // The body of the last loop.
  const Nodes& core() const { return loops_.back()->body; }

  bool Allows(const Order& order);
  // Whether, in that order, the loop at `position` carries no dependence.
  bool IsIndependent(const Order& order, unsigned position);
  // The loops in that order, each with an empty body.
  std::optional<Nodes> Reorder(const Order& order) const;

 private:
  const std::set<Direction>& Directions();

  std::vector<const Node*> loops_;
  const Inequalities& known_;
  std::optional<std::set<Direction>> directions_;
};

// Gives `loops` the bounds with which they, one inside the other, run through `iterations`.
bool SetBounds(Nodes& loops, Inequalities iterations, Inequalities known);

// Puts each of `loops` into the one before, and `core` into the last.
Nodes Wrap(Nodes loops, Nodes core);

}  // namespace vplan::nest

#endif  // PASSES_RESHAPE_BAND_H_
