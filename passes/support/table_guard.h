#ifndef PASSES_SUPPORT_TABLE_GUARD_H_
#define PASSES_SUPPORT_TABLE_GUARD_H_

#include "vplan/ir/skeleton.h"

namespace vplan {

// Nothing says how long a table is that a loop was handed. But if the source reads some entry of
// it, all can be read where they lie in one page. This adds that guard for the look-up `load`.
void RequireTableInPage(const VPMemoryRecipe& load, int64_t entries, const Section& section);

}  // namespace vplan

#endif  // PASSES_SUPPORT_TABLE_GUARD_H_
