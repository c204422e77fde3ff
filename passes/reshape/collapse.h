#ifndef PASSES_RESHAPE_COLLAPSE_H_
#define PASSES_RESHAPE_COLLAPSE_H_

#include <optional>

#include "vplan/nest/tree.h"

namespace vplan::nest {

// Makes one loop of two that together walk each array in order, however short the inner one is.
// The iterations keep their order.
//
//   for (p < n) for (d < m) x[p * m + d] += v[p * m + d]    =>    for (i < n * m) x[i] += v[i]
std::optional<Node> Collapse(Tree& tree, const Node& outer, const Inequalities& known);

}  // namespace vplan::nest

#endif  // PASSES_RESHAPE_COLLAPSE_H_
