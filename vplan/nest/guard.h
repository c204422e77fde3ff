// Builds the one guard of a nest.

#ifndef VPLAN_NEST_GUARD_H_
#define VPLAN_NEST_GUARD_H_

#include <vector>

#include "llvm/ADT/ArrayRef.h"
#include "vplan/nest/tree.h"

namespace vplan::nest {

// The first and the last value of an index.
struct Span {
  Symbol index;
  Polynomial first;
  Polynomial last;
};

// Polynomials in the parameters alone, of which the least is no greater than `value` in any
// iteration of `loops`. Those are listed from the outermost. No parameter may be negative.
std::vector<Polynomial> LowerBounds(const Polynomial& value, llvm::ArrayRef<Span> loops);

// Adds to the guard that `inequality` holds in all iterations of `loops`.
void Require(Guard& guard, const Polynomial& inequality, llvm::ArrayRef<Span> loops = {});

// Completes the guard of a tree that has just been imported, and gives its accesses their
// subscripts. `a[i * n + j]` gets `j` and `i`, and the guard that the values of `j` span no more
// than `n`. False if no guard will do.
bool CompleteGuard(Tree& tree, llvm::function_ref<bool(unsigned, unsigned)> may_overlap);

// What the guard tells of the parameters.
Inequalities FactsOf(const Guard& guard);

}  // namespace vplan::nest

#endif  // VPLAN_NEST_GUARD_H_
