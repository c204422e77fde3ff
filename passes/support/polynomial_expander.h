#ifndef PASSES_SUPPORT_POLYNOMIAL_EXPANDER_H_
#define PASSES_SUPPORT_POLYNOMIAL_EXPANDER_H_

#include <map>

#include "vplan/analysis/affine.h"
#include "vplan/ir/skeleton.h"

namespace vplan {

// An i64 that is `polynomial` of the given atoms.
VPValue* ExpandPolynomial(const Polynomial& polynomial, VPBuilder& builder,
                          llvm::function_ref<Atom(unsigned)> atom);

// Turns polynomials back into recipes. These carry no flags, so they are poison only if an atom is.
class PolynomialExpander {
 public:
  PolynomialExpander(const AffineAnalysis& affine, const Skeleton& skeleton)
      : affine_(affine), skeleton_(skeleton) {}

  // An i64, built by `builder`.
  VPValue* Integer(const Polynomial& polynomial, VPBuilder& builder) const;
  // An i64 that does not change in the vector loop, built once, among the guards.
  VPValue* Invariant(const Polynomial& polynomial);
  // A pointer, or null if the polynomial has none. `builder` builds the part that changes.
  VPValue* Pointer(const Polynomial& polynomial, VPBuilder& builder);

 private:
  VPValue* InvariantPointer(const Polynomial& polynomial, unsigned base);

  const AffineAnalysis& affine_;
  Skeleton skeleton_;
  std::map<Polynomial, VPValue*> integers_;
  std::map<Polynomial, VPValue*> pointers_;
};

// Puts constants in place of the multiples of an invariant atom that `loop` uses. A guard must
// ensure that the atom is `value`.
void AssumeValue(unsigned atom, int64_t value, AffineAnalysis& affine, const VPRegionBlock& loop);

}  // namespace vplan

#endif  // PASSES_SUPPORT_POLYNOMIAL_EXPANDER_H_
