#ifndef PASSES_MEMORY_KEEP_BINS_IN_REGISTERS_H_
#define PASSES_MEMORY_KEEP_BINS_IN_REGISTERS_H_

#include "passes/pass.h"
#include "vplan/ir/skeleton.h"

namespace vplan {

// Turns an update such as `bins[x & 7] += y`, whose index has few values, into a reduction for each
// bin. The bins that were hit are updated after the loop.
PassResult KeepBinsInRegisters(const Skeleton& skeleton, const PassContext& context);

}  // namespace vplan

#endif  // PASSES_MEMORY_KEEP_BINS_IN_REGISTERS_H_
