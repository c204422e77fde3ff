// Neighbouring fields as one integer, which a single access moves.

#ifndef PASSES_SUPPORT_RECORDS_H_
#define PASSES_SUPPORT_RECORDS_H_

#include "vplan/analysis/dependences.h"
#include "vplan/ir/builder.h"

namespace vplan {

// The integer whose bytes are those of `fields`, the first lowest. They are scalars or vectors.
VPValue* RecordOf(llvm::ArrayRef<VPValue*> fields, VPBuilder& builder);

// Replaces loads, or stores, by one at `position`, which is among them. They are sorted by their
// offsets, leave no gap, and have the same mask.
void JoinAccesses(llvm::ArrayRef<MemoryAccess> fields, const MemoryAccess& position);

}  // namespace vplan

#endif  // PASSES_SUPPORT_RECORDS_H_
