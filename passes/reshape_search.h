#ifndef PASSES_RESHAPE_SEARCH_H_
#define PASSES_RESHAPE_SEARCH_H_

#include "passes/pass.h"

namespace vplan {

// Undoes what hides that a loop only searches. A body that was unrolled by hand, as that of
// `std::find`, becomes one test per iteration. A phi that carries the element before, as in
// `strcmp` or `std::adjacent_find`, becomes a load, once the guards have tested the first
// iteration.
PassResult ReshapeSearch(VPlan& plan, const PassContext& context);

}  // namespace vplan

#endif  // PASSES_RESHAPE_SEARCH_H_
