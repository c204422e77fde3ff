// Selections: variables that keep a value from one chosen iteration, and that the loop does not
// read.
//
// The index of a minimum is one, and the last element that matches is another. Each becomes a phi
// of Role::kSelected with `next = select chosen, x, phi`. Phis with one {selection} choose
// together. If one of them has a {key-order}, it is their key, as the minimum is for its index: an
// iteration is chosen only if its x beats the key by that order. Without a key, the last choice
// wins.

#ifndef PASSES_RECURRENCES_SELECTIONS_H_
#define PASSES_RECURRENCES_SELECTIONS_H_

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

#endif  // PASSES_RECURRENCES_SELECTIONS_H_
