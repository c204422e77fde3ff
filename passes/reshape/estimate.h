#ifndef PASSES_RESHAPE_ESTIMATE_H_
#define PASSES_RESHAPE_ESTIMATE_H_

#include "passes/reshape/prices.h"
#include "vplan/nest/tree.h"

namespace vplan::nest {

// How many rows of a matrix a prefetcher follows at once.
inline constexpr int64_t kStreams = 8;

// The cycles that `nodes` take, roughly. It serves to choose among the shapes of a nest, which
// differ severalfold. An innermost loop is taken to be vectorized where that pays.
double Estimate(const Nodes& nodes, Prices& prices);

// Sets `independent` in each innermost loop that is.
void MarkIndependent(Nodes& nodes, const Inequalities& known);

// The bytes of the widest value in `node` that depends on `index`.
int64_t WidestBytes(const Node& node, Symbol index);
// Whether each step of `index` takes an access to another cache line.
bool IsFar(const Access& access, Symbol index);

}  // namespace vplan::nest

#endif  // PASSES_RESHAPE_ESTIMATE_H_
