// What one mask tells about another.

#ifndef PASSES_CONDITIONS_H_
#define PASSES_CONDITIONS_H_

#include "vplan/ir/recipe.h"

namespace vplan {

// A mask or its negation, whatever the order and the form of its lanes.
struct Condition {
  static Condition Of(VPValue* value, bool holds_if = true);

  // Adds this condition, and each one that must hold in some lane if it does.
  void CollectImplied(llvm::SmallVectorImpl<Condition>& implied, int depth = 0) const;
  bool Implies(Condition wider) const;

  bool operator==(const Condition&) const = default;

  VPValue* value;
  bool holds_if;
};

}  // namespace vplan

#endif  // PASSES_CONDITIONS_H_
