#ifndef PASSES_RECURRENCES_JOIN_FIELDS_H_
#define PASSES_RECURRENCES_JOIN_FIELDS_H_

#include "vplan/ir/overlays.h"

namespace vplan {

// Makes one store of those that fill a small record under one mask, at an address that moves
// with `cursor`. A filter that keeps pairs or points then has one element to compress.
bool JoinFields(const VPLoopPhiRecipe& cursor);

}  // namespace vplan

#endif  // PASSES_RECURRENCES_JOIN_FIELDS_H_
