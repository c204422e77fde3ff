#ifndef PASSES_RESHAPE_TILE_H_
#define PASSES_RESHAPE_TILE_H_

#include <optional>

#include "vplan/nest/tree.h"
#include "vplan/target/target.h"

namespace vplan::nest {

// A register tile: some iterations of `lanes`, for some iterations of `rows`, run `body` in
// lockstep. Each keeps its own sums, in their own order, and what one loads serves the others too.
// No iteration of the two loops may depend on another.
struct Tile {
  std::optional<Node> rows;  // Both loops are empty.
  Node lanes;
  Nodes body;
  bool transposes = false;
  bool is_plain = false;  // It does nothing that a plan for its loop of lanes would not do.

  Nodes Assemble() const;
};

// Keeps the sums of the body in registers, and gives the tile the size that fills the machine's.
// False if its lanes cannot run in lockstep, or would share nothing.
bool ShapeTile(Tree& tree, Tile& tile, const Machine& machine, const Inequalities& known);

// The largest expressions in `loop` that depend on its index and on `index`, but not on `other`
// or on any variable.
std::vector<const Expr*> SharedValues(const Node& loop, Symbol index, Symbol other);

}  // namespace vplan::nest

#endif  // PASSES_RESHAPE_TILE_H_
