#ifndef PASSES_RESHAPE_DISTRIBUTE_H_
#define PASSES_RESHAPE_DISTRIBUTE_H_

#include "vplan/nest/tree.h"

namespace vplan::nest {

// Gives each part of a loop's body a loop of its own, as far as dependences allow, and the same for
// the loops inside it. That makes an imperfect nest perfect, and frees independent statements from
// a serial one. An innermost loop is cut only between those two kinds.
//
//   for (i) { for (j) c[i][j] = 0; for (k) for (j) c[i][j] += ...; }
//     =>  for (i) for (j) c[i][j] = 0;  for (i) for (k) for (j) c[i][j] += ...;
Nodes Distribute(Tree& tree, Node loop, const Inequalities& known);

}  // namespace vplan::nest

#endif  // PASSES_RESHAPE_DISTRIBUTE_H_
