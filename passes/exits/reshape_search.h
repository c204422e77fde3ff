#ifndef PASSES_EXITS_RESHAPE_SEARCH_H_
#define PASSES_EXITS_RESHAPE_SEARCH_H_

#include "passes/pass.h"
#include "vplan/ir/skeleton.h"

namespace vplan {

// Rewrites a search loop so that each iteration tests one element and no value is carried between
// iterations. A body that was unrolled by hand, as in `std::find`, is rolled up again. A phi that
// holds the previous element, as in `strcmp`, becomes a load, and a guard tests the first
// iteration.
PassResult ReshapeSearch(const Skeleton& skeleton, const PassContext& context);

}  // namespace vplan

#endif  // PASSES_EXITS_RESHAPE_SEARCH_H_
