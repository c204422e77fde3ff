// What one mask tells about another. Throughout, a null mask is true in all lanes.

#ifndef VPLAN_ANALYSIS_MASKS_H_
#define VPLAN_ANALYSIS_MASKS_H_

#include "vplan/ir/recipe.h"

namespace vplan {

// Whether it computes a mask from masks.
bool IsLogic(const VPRecipe& recipe);

// These two treat masks as Boolean functions of the comparisons that they are made of, and speak of
// the lanes in which neither is poison. A mask too large to analyse gives `if_unsure`.
bool Implies(const VPValue* a, const VPValue* b, bool if_unsure = false);
bool AreEquivalent(const VPValue* a, const VPValue* b, bool if_unsure = false);

// Whether the same steps make both of the same values, so that they also agree in their poison.
bool AreIdentical(const VPValue* a, const VPValue* b);

// That a mask holds, or fails, in some lane, whatever the order and the form of its lanes.
struct Condition {
  static Condition Of(VPValue* value, bool holds_if = true);

  // Adds this condition, and each one that must hold in some lane if it does.
  void CollectImplied(llvm::SmallVectorImpl<Condition>& implied, int depth = 0) const;
  bool Implies(Condition wider) const;

  bool operator==(const Condition&) const = default;

  VPValue* value;
  bool holds_if;
};

// As `AreEquivalent`, in the lanes where `given` holds.
bool AreEquivalentWhere(Condition given, const VPValue* a, const VPValue* b);

}  // namespace vplan

#endif  // VPLAN_ANALYSIS_MASKS_H_
