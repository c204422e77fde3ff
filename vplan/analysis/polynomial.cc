#include "vplan/analysis/polynomial.h"

#include <algorithm>
#include <iterator>

namespace vplan {

Polynomial::Polynomial(int64_t coefficient, Monomial monomial) {
  if (coefficient != 0) terms_.emplace_back(std::move(monomial), coefficient);
}

std::optional<int64_t> Polynomial::AsConstant() const {
  if (IsZero() || terms_.rbegin()->first.empty()) return ConstantTerm();
  return std::nullopt;
}

int64_t Polynomial::ConstantTerm() const {
  return !IsZero() && terms_.begin()->first.empty() ? terms_.begin()->second : 0;
}

Polynomial Polynomial::TermsWith(llvm::function_ref<bool(unsigned)> pick) const {
  Polynomial picked;
  for (const auto& [monomial, coefficient] : terms_) {
    if (std::ranges::any_of(monomial, pick)) picked.AddTerm(monomial, coefficient);
  }
  return picked;
}

Polynomial Polynomial::CoefficientOf(unsigned atom) const {
  Polynomial quotient;
  for (const auto& [monomial, coefficient] : terms_) {
    Monomial rest = monomial;
    auto found = std::ranges::find(rest, atom);
    if (found == rest.end()) continue;
    rest.erase(found);
    quotient.AddTerm(rest, coefficient);
  }
  return quotient;
}

Polynomial Polynomial::operator+(const Polynomial& other) const {
  Polynomial sum = *this;
  for (const auto& [monomial, coefficient] : other.terms_) sum.AddTerm(monomial, coefficient);
  return sum;
}

Polynomial Polynomial::operator-(const Polynomial& other) const {
  Polynomial difference = *this;
  for (const auto& [monomial, coefficient] : other.terms_)
    difference.AddTerm(monomial, -static_cast<uint64_t>(coefficient));
  return difference;
}

Polynomial Polynomial::operator*(const Polynomial& other) const {
  Polynomial product;
  for (const auto& [a, a_coefficient] : terms_) {
    for (const auto& [b, b_coefficient] : other.terms_) {
      Monomial both;
      std::ranges::merge(a, b, std::back_inserter(both));
      product.AddTerm(both, static_cast<uint64_t>(a_coefficient) * b_coefficient);
    }
  }
  return product;
}

void Polynomial::AddTerm(const Monomial& monomial, uint64_t coefficient) {
  auto* term = std::ranges::lower_bound(terms_, monomial, std::less(), &Terms::value_type::first);
  if (term == terms_.end() || term->first != monomial) term = terms_.insert(term, {monomial, 0});
  term->second = static_cast<int64_t>(term->second + coefficient);
  if (term->second == 0) terms_.erase(term);
}

}  // namespace vplan
