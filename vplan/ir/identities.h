#ifndef VPLAN_IR_IDENTITIES_H_
#define VPLAN_IR_IDENTITIES_H_

#include "vplan/ir/pattern.h"

namespace vplan {

// The rules by which a recipe equals one of its own inputs, or a constant. They build nothing, so
// the builder applies them to all that it is asked for.
llvm::ArrayRef<Rule> Identities();

}  // namespace vplan

#endif  // VPLAN_IR_IDENTITIES_H_
