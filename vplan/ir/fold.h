#ifndef VPLAN_IR_FOLD_H_
#define VPLAN_IR_FOLD_H_

#include "vplan/ir/recipe.h"

namespace vplan {

// An existing value that can stand for the result of `recipe`, or null. Creates no recipe, so for a
// vector recipe it may give a scalar, which stands for its broadcast.
VPValue* Fold(const VPRecipe& recipe);

}  // namespace vplan

#endif  // VPLAN_IR_FOLD_H_
