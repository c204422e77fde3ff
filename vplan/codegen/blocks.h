#ifndef VPLAN_CODEGEN_BLOCKS_H_
#define VPLAN_CODEGEN_BLOCKS_H_

#include "vplan/codegen/emitter.h"

namespace vplan {

// Emits the whole plan: its control flow here, and all other recipes through their families.
void EmitBlocks(Emitter& emitter);

}  // namespace vplan

#endif  // VPLAN_CODEGEN_BLOCKS_H_
