#ifndef PASSES_RESHAPE_BLOCK_H_
#define PASSES_RESHAPE_BLOCK_H_

#include <optional>

#include "passes/reshape/tile.h"

namespace vplan::nest {

// Cache blocking, for a tile around one loop of sums. That loop runs a block of iterations for a
// block of tiles, and the sums wait in scratch space for its next block, so each keeps its order.
// What the rows share is first packed into scratch space, where it is consecutive and computed
// once.
//
//   for (block of i) for (block of j) for (block of k) {
//     packed[k][j] = b[k][j];
//     for (tile of i) for (tile of j) {
//       if (first block of k) sums[i][j] = start;
//       for (k) sums[i][j] += a[i][k] * packed[k][j];
//       if (last block of k) c[i][j] = sums[i][j];
//     }
//   }
//
// Null if the tile has another form, or would not gain.
std::optional<Nodes> Block(Tree& tree, const Tile& tile, const Inequalities& known);

}  // namespace vplan::nest

#endif  // PASSES_RESHAPE_BLOCK_H_
