#ifndef PASSES_MEMORY_ASSUME_INVARIANTS_H_
#define PASSES_MEMORY_ASSUME_INVARIANTS_H_

#include "passes/pass.h"
#include "vplan/ir/skeleton.h"

namespace vplan {

// Takes the pointers and bounds that a loop reloads out of it. The compiler must reload them where
// a store, above all one of a byte, might change them; but it hardly ever does. A variable in
// memory that steers the loop, such as the cursor of a stream, becomes a phi.
//
//   %p = load &self->p                 %p = load assumed &self->p
//   store %x, %p[%i]           =>      loop: store %x, %p[%i]
//
// The trip count and the addresses are then derived as usual. `guard-assumptions` needs those to
// test that the assumption holds, and until it has run the plan is right only if it does.
PassResult AssumeInvariants(const Skeleton& skeleton, const PassContext& context);

}  // namespace vplan

#endif  // PASSES_MEMORY_ASSUME_INVARIANTS_H_
