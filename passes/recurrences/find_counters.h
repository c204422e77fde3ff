#ifndef PASSES_RECURRENCES_FIND_COUNTERS_H_
#define PASSES_RECURRENCES_FIND_COUNTERS_H_

#include "passes/pass.h"
#include "vplan/ir/skeleton.h"

namespace vplan {

// Finds an index or a pointer that steps under a condition, and the accesses that it addresses.
// They touch consecutive elements, one for each lane that steps.
//
//   if (keep) out[k++] = x;          compress
//   out[k] = x; k += keep;           compress, without a branch
//   y = take ? in[k++] : 0;          expand
PassResult FindCounters(const Skeleton& skeleton, const PassContext& context);

}  // namespace vplan

#endif  // PASSES_RECURRENCES_FIND_COUNTERS_H_
