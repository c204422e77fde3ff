#ifndef PASSES_BLOCKS_FORM_EXTREMES_H_
#define PASSES_BLOCKS_FORM_EXTREMES_H_

#include "passes/pass.h"

namespace vplan {

// Turns a chain of choices among rising constants into their maximum, and of falling ones into
// their minimum. A vector can reduce those. An unrolled search for the last or the first match is
// such a chain.
//
//   last = c0 ? 0 : -1;  last = c1 ? 1 : last; ...   =>   max(c0 ? 0 : -1, c1 ? 1 : -1, ...)
PassResult FormExtremes(VPlan& plan, const PassContext& context);

}  // namespace vplan

#endif  // PASSES_BLOCKS_FORM_EXTREMES_H_
