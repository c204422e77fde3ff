#include "vplan/nest/subscripts.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "llvm/ADT/STLExtras.h"

namespace vplan::nest {
namespace {

// A constant stride of fewer elements is a step within a row, as from one pixel to the next.
constexpr int64_t kShortestRow = 8;

// The value if each parameter is large.
double Typical(const Polynomial& polynomial) {
  double sum = 0;
  for (const auto& [monomial, coefficient] : polynomial.terms())
    sum += static_cast<double>(coefficient) * std::pow(1e4, monomial.size());
  return sum;
}

const Polynomial::Terms::value_type& LeadingTerm(const Polynomial& polynomial) {
  return *llvm::max_element(polynomial.terms(), [](const auto& a, const auto& b) {
    return a.first.size() < b.first.size();
  });
}

// Takes the multiples of `divisor` out of `rest`, by its leading term.
Polynomial TakeMultiples(Polynomial& rest, const Polynomial& divisor) {
  const auto& [leading, factor] = LeadingTerm(divisor);
  Polynomial quotient;
  for (const auto& [monomial, coefficient] : rest.terms()) {
    if (coefficient % factor != 0 || !std::ranges::includes(monomial, leading)) continue;
    Polynomial::Monomial others;
    std::ranges::set_difference(monomial, leading, std::back_inserter(others));
    quotient = quotient + Polynomial(coefficient / factor, std::move(others));
  }
  rest = rest - quotient * divisor;
  return quotient;
}

// From the shortest.
std::vector<Polynomial> GuessLengths(const std::vector<Access*>& accesses, const Symbols& indices) {
  std::map<Polynomial, int64_t> symbolic;  // With the greatest common factor of its multiples.
  std::set<int64_t> constants;
  for (const Access* access : accesses) {
    for (const Symbol index : indices) {
      const Polynomial stride = access->Stride(index);
      if (const std::optional<int64_t> bytes = stride.AsConstant()) {
        if (std::abs(*bytes) >= kShortestRow * access->bytes) constants.insert(std::abs(*bytes));
        continue;
      }
      int64_t factor = 0;
      for (const auto& [monomial, coefficient] : stride.terms())
        factor = std::gcd(factor, coefficient);
      Polynomial unit;
      const int64_t divisor = Typical(stride) < 0 ? -factor : factor;
      for (const auto& [monomial, coefficient] : stride.terms())
        unit = unit + Polynomial(coefficient / divisor, monomial);
      symbolic[unit] = std::gcd(symbolic[unit], factor);
    }
  }
  std::vector<Polynomial> candidates;
  for (const int64_t bytes : constants) candidates.emplace_back(bytes);
  for (const auto& [unit, factor] : symbolic) candidates.push_back(unit * Polynomial(factor));
  std::ranges::sort(candidates, [](const Polynomial& a, const Polynomial& b) {
    return Typical(a) != Typical(b) ? Typical(a) < Typical(b) : a < b;
  });
  std::vector<Polynomial> lengths;
  for (const Polynomial& length : candidates) {
    // One that is little longer than the last walks a diagonal, or every other row.
    if (lengths.empty() || Typical(length) > 2.5 * Typical(lengths.back()))
      lengths.push_back(length);
  }
  return lengths;
}

// How many rows lie in the constant term of `rest`, which is left of an offset without its rows.
int64_t WholeRows(const Polynomial& rest, const Polynomial& length, const Symbols& indices) {
  const Polynomial moving = rest.TermsWith([&](Symbol symbol) { return indices.contains(symbol); });
  const Polynomial start = rest - moving;
  // A walk down a row starts at its end, and a walk up may start just before it.
  const bool descends = Typical(moving) < 0;
  if (!length.AsConstant()) return descends && Typical(start) < 0 ? -1 : 0;
  const double slack = !start.AsConstant() ? 0.5 : descends ? 0 : 0.125;
  return static_cast<int64_t>(
      std::floor(static_cast<double>(start.ConstantTerm()) / Typical(length) + slack));
}

std::optional<std::vector<Polynomial>> Split(Polynomial rest,
                                             const std::vector<Polynomial>& lengths,
                                             const Symbols& indices) {
  std::vector<Polynomial> subscripts(lengths.size() + 1);
  for (size_t level = lengths.size(); level > 0; --level) {
    const Polynomial& length = lengths[level - 1];
    Polynomial rows;
    if (const std::optional<int64_t> bytes = length.AsConstant()) {
      const Polynomial moving = rest.WithoutConstant();
      for (const auto& [monomial, coefficient] : moving.terms()) {
        const double share = static_cast<double>(coefficient) / static_cast<double>(*bytes);
        rows =
            rows + Polynomial(static_cast<int64_t>(share + std::copysign(0.25, share)), monomial);
      }
      rest = rest - rows * length;
    } else {
      rows = TakeMultiples(rest, length);
    }
    const Polynomial whole(WholeRows(rest, length, indices));
    rest = rest - whole * length;
    subscripts[level] = rows + whole;
  }
  subscripts[0] = rest;
  for (const Polynomial& subscript : subscripts) {
    for (const Symbol index : indices) {
      if (!subscript.CoefficientOf(index).AsConstant()) return std::nullopt;
    }
  }
  return subscripts;
}

}  // namespace

std::vector<Polynomial> RecoverSubscripts(const std::vector<Access*>& accesses,
                                          const Symbols& indices) {
  const std::vector<Polynomial> lengths = GuessLengths(accesses, indices);
  std::vector<std::vector<Polynomial>> all;
  for (const Access* access : accesses) {
    auto subscripts = access->pointer ? std::nullopt : Split(access->offset, lengths, indices);
    if (!subscripts) return {};
    all.push_back(std::move(*subscripts));
  }
  for (auto [access, subscripts] : llvm::zip(accesses, all))
    access->subscripts = std::move(subscripts);
  return lengths;
}

}  // namespace vplan::nest
