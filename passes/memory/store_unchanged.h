#ifndef PASSES_MEMORY_STORE_UNCHANGED_H_
#define PASSES_MEMORY_STORE_UNCHANGED_H_

#include "passes/pass.h"

namespace vplan {

// Makes a conditional store unconditional if its element is read in any case, since few targets can
// mask a store of narrow lanes. That undoes another thread's store to the element, and faults on
// memory that is read-only.
//
//   store %x, %p if %c    =>    store (select %c, %x, (load %p)), %p
PassResult StoreUnchanged(VPlan& plan, const PassContext& context);

}  // namespace vplan

#endif  // PASSES_MEMORY_STORE_UNCHANGED_H_
