// Systems of linear inequalities over the integers, solved by Fourier-Motzkin elimination.

#ifndef VPLAN_NEST_INEQUALITIES_H_
#define VPLAN_NEST_INEQUALITIES_H_

#include <optional>
#include <vector>

#include "vplan/analysis/polynomial.h"

namespace vplan::nest {

// An index, a variable, or a parameter: an integer that stays the same throughout the nest.
using Symbol = unsigned;

// Each says that a polynomial is at least 0. A product of symbols counts as an unknown of its own.
using Inequalities = std::vector<Polynomial>;

inline Polynomial Of(Symbol symbol) { return Polynomial(1, {symbol}); }
// The inequality a < b.
inline Polynomial Below(const Polynomial& a, const Polynomial& b) { return b - a - Polynomial(1); }
inline Polynomial Negation(const Polynomial& inequality) { return Below(inequality, {}); }
inline Inequalities Both(Inequalities a, const Inequalities& b) {
  a.insert(a.end(), b.begin(), b.end());
  return a;
}

bool Mentions(const Polynomial& polynomial, Symbol symbol);
// No term may hold `symbol` twice.
Polynomial Substitute(const Polynomial& polynomial, Symbol symbol, const Polynomial& value);

// False only if no integers satisfy them all.
bool MayHold(const Inequalities& inequalities);
// True only if `claim` follows.
bool Implies(const Inequalities& known, const Polynomial& claim);
// Those of `inequalities` that do not follow from the others and from `known`.
Inequalities Essential(Inequalities inequalities, const Inequalities& known);

// What must hold of the other symbols for some value of `symbol` to satisfy `inequalities`. That is
// exact, and null unless each coefficient of `symbol` is 1 or -1.
std::optional<Inequalities> Project(const Inequalities& inequalities, Symbol symbol);

}  // namespace vplan::nest

#endif  // VPLAN_NEST_INEQUALITIES_H_
