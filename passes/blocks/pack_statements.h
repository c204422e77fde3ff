#ifndef PASSES_BLOCKS_PACK_STATEMENTS_H_
#define PASSES_BLOCKS_PACK_STATEMENTS_H_

#include "passes/pass.h"

namespace vplan {

// Performs like statements of a block together, in vectors of up to VF lanes. It starts from stores
// to neighbouring elements, from long sums, and from the like variables of a loop. Narrow rows are
// packed several to a vector.
//
//   d[0] = a[0] + b[0];  d[1] = a[1] + b[1];  ...    =>    d[0:4] = a[0:4] + b[0:4]
PassResult PackStatements(VPlan& plan, const PassContext& context);

}  // namespace vplan

#endif  // PASSES_BLOCKS_PACK_STATEMENTS_H_
