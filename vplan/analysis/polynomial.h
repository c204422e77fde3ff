#ifndef VPLAN_ANALYSIS_POLYNOMIAL_H_
#define VPLAN_ANALYSIS_POLYNOMIAL_H_

#include <cstdint>
#include <optional>
#include <utility>

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/SmallVector.h"

namespace vplan {

// A polynomial over numbered atoms, modulo 2^64.
class Polynomial {
 public:
  using Monomial = llvm::SmallVector<unsigned, 2>;  // Sorted. Empty for the constant term.
  // Most polynomials are short, and planning makes very many.
  using Terms = llvm::SmallVector<std::pair<Monomial, int64_t>, 2>;

  Polynomial() = default;
  explicit Polynomial(int64_t coefficient, Monomial monomial = {});

  // Sorted by their monomials. No coefficient is zero.
  const Terms& terms() const { return terms_; }
  bool IsZero() const { return terms_.empty(); }
  std::optional<int64_t> AsConstant() const;
  int64_t ConstantTerm() const;
  Polynomial WithoutConstant() const { return *this - Polynomial(ConstantTerm()); }

  // The terms that have an atom for which `pick` holds.
  Polynomial TermsWith(llvm::function_ref<bool(unsigned)> pick) const;
  // The terms that have `atom`, each divided by it once.
  Polynomial CoefficientOf(unsigned atom) const;

  Polynomial operator+(const Polynomial& other) const;
  Polynomial operator-(const Polynomial& other) const;
  Polynomial operator*(const Polynomial& other) const;
  bool operator==(const Polynomial& other) const = default;
  bool operator<(const Polynomial& other) const { return terms_ < other.terms_; }

 private:
  void AddTerm(const Monomial& monomial, uint64_t coefficient);

  Terms terms_;
};

}  // namespace vplan

#endif  // VPLAN_ANALYSIS_POLYNOMIAL_H_
