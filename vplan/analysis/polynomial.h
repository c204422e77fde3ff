#ifndef VPLAN_ANALYSIS_POLYNOMIAL_H_
#define VPLAN_ANALYSIS_POLYNOMIAL_H_

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "llvm/ADT/STLFunctionalExtras.h"

namespace vplan {

// A polynomial over numbered atoms, modulo 2^64.
class Polynomial {
 public:
  using Monomial = std::vector<unsigned>;  // Sorted. Empty for the constant term.

  Polynomial() = default;
  explicit Polynomial(int64_t coefficient, Monomial monomial = {});

  // No coefficient is zero.
  const std::map<Monomial, int64_t>& terms() const { return terms_; }
  bool IsZero() const { return terms_.empty(); }
  std::optional<int64_t> AsConstant() const;
  int64_t ConstantTerm() const;
  Polynomial WithoutConstant() const { return *this - Polynomial(ConstantTerm()); }

  // The terms that have an atom for which `pick` holds.
  Polynomial TermsWith(llvm::function_ref<bool(unsigned)> pick) const;
  // The terms that have `atom`, each divided by it once.
  Polynomial CoefficientOf(unsigned atom) const;

  Polynomial operator+(const Polynomial& other) const;
  Polynomial operator-(const Polynomial& other) const { return *this + other * Polynomial(-1); }
  Polynomial operator*(const Polynomial& other) const;
  bool operator==(const Polynomial& other) const = default;
  bool operator<(const Polynomial& other) const { return terms_ < other.terms_; }

 private:
  void AddTerm(const Monomial& monomial, uint64_t coefficient);

  std::map<Monomial, int64_t> terms_;
};

}  // namespace vplan

#endif  // VPLAN_ANALYSIS_POLYNOMIAL_H_
