// Selections: variables that keep a value from one chosen iteration, and that the loop does not
// read.
//
// Each becomes a Role::kSelected phi with `next = select chosen, x, phi`. Those with one {group}
// are chosen together. If a member has a {predicate}, it is their key: an iteration is chosen if
// the predicate holds between its x and the key, and only then. Else the last choice wins.

#ifndef PASSES_SELECTIONS_H_
#define PASSES_SELECTIONS_H_

#include "vplan/analysis/recurrences.h"

namespace vplan {

// Gives a phi of its own to each `f(best)` that the loop compares with `f(candidate)`, as in
// `if (a[i] < a[best]) best = i`.
void CarryKeys(VPRegionBlock& loop);

// Forms the group of which `key` is the key, if there is one.
void FormKeyedSelection(VPLoopPhiRecipe& key);

// Forms a selection of a cycle whose conditions do not depend on it, and says whether it could.
bool FormLastSelection(const Cycle& cycle);

}  // namespace vplan

#endif  // PASSES_SELECTIONS_H_
