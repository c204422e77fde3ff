#ifndef PASSES_RESHAPE_VARIABLES_H_
#define PASSES_RESHAPE_VARIABLES_H_

#include "vplan/nest/tree.h"

namespace vplan::nest {

// Removes the loads, variables and loops that no store or result needs.
void RemoveDeadCode(Tree& tree);

// LLVM carries an element from one iteration to the next in a register, which ties the loop to its
// place. This loads the element again.
//
//   v = a[0]; for (i = 1; ...) a[i] = v = f(v);    =>    for (i = 1; ...) a[i] = f(a[i - 1]);
void ReloadCarried(Tree& tree, Nodes& nodes, const Inequalities& known);

// The reverse, for when the order of the loops is settled. A store that stays put moves behind its
// loop, so `for (k) c[i][j] += ...` keeps its sum in a register.
void CarryInRegisters(Tree& tree, Nodes& nodes, const Inequalities& known);

// Removes the masks and selects in `node` whose tests follow from `known`.
void DecideTests(Tree& tree, Node& node, const Inequalities& known);

// Has later nodes load what a store has written, so that they need not share a loop with it.
void ReloadStored(Tree& tree, Nodes& nodes, const Inequalities& known);

}  // namespace vplan::nest

#endif  // PASSES_RESHAPE_VARIABLES_H_
