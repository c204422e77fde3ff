#ifndef PASSES_RESHAPE_SOLVE_H_
#define PASSES_RESHAPE_SOLVE_H_

#include <optional>

#include "vplan/nest/tree.h"
#include "vplan/target/target.h"

namespace vplan::nest {

// In a triangular solve or a factorization, each sum needs the results of all earlier ones. But for
// a block of them, the terms from before the block are known. Those are summed in a tile, and then
// each sum goes on alone with the few that are left, so each keeps its order.
//
//   for (j) { s = b[j]; for (k < j) s -= a[j][k] * x[k]; x[j] = s / a[j][j]; }
//     =>  for (block of j) { all j at once: k < block;  each j in turn: block <= k < j, x[j] = ... }
std::optional<Nodes> TileSolve(Tree& tree, const Node& loop, const Machine& machine,
                               const Inequalities& known);

}  // namespace vplan::nest

#endif  // PASSES_RESHAPE_SOLVE_H_
