#include "vplan/nest/inequalities.h"

#include <algorithm>
#include <map>
#include <numeric>

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/Support/MathExtras.h"

namespace vplan::nest {
namespace {

// An inequality with a larger number is dropped, which only admits more solutions. No sum of two
// products of these overflows.
constexpr int64_t kMaxCoefficient = int64_t{1} << 20;
constexpr int64_t kMaxConstant = int64_t{1} << 41;
constexpr size_t kMaxRows = 400;

class System {
 public:
  using Row = llvm::SmallVector<int64_t, 16>;

  void Add(Row row, int64_t constant) {
    auto exceeds = [](int64_t number, int64_t most) { return number < -most || number > most; };
    int64_t divisor = 0;
    for (const int64_t coefficient : row) {
      if (exceeds(coefficient, kMaxConstant)) return;
      divisor = std::gcd(divisor, coefficient);
    }
    if (divisor == 0) {
      contradicts_ |= constant < 0;
      return;
    }
    for (int64_t& coefficient : row) {
      coefficient /= divisor;
      if (exceeds(coefficient, kMaxCoefficient)) return;
    }
    constant = llvm::divideFloorSigned(constant, divisor);
    if (exceeds(constant, kMaxConstant)) return;
    int64_t& least = rows_.try_emplace(std::move(row), constant).first->second;
    least = std::min(least, constant);
  }

  bool MayHold() {
    while (!contradicts_ && !rows_.empty() && rows_.size() <= kMaxRows) Eliminate(EasiestColumn());
    return !contradicts_;
  }

 private:
  // Eliminating an unknown whose coefficients are all 1 or -1 loses nothing, so those go first.
  size_t EasiestColumn() const {
    std::optional<std::tuple<bool, size_t, size_t>> best;
    for (size_t column = 0; column < rows_.begin()->first.size(); ++column) {
      size_t above = 0;
      size_t below = 0;
      bool inexact = false;
      for (const auto& [row, constant] : rows_) {
        above += row[column] > 0;
        below += row[column] < 0;
        inexact |= std::abs(row[column]) > 1;
      }
      const std::tuple effort(inexact && above * below > 0, above * below, column);
      if (above + below > 0 && (!best || effort < *best)) best = effort;
    }
    return std::get<2>(*best);
  }

  void Eliminate(size_t column) {
    std::vector<std::pair<Row, int64_t>> above;
    std::vector<std::pair<Row, int64_t>> below;
    std::erase_if(rows_, [&](const auto& entry) {
      if (entry.first[column] == 0) return false;
      (entry.first[column] > 0 ? above : below).emplace_back(entry);
      return true;
    });
    for (const auto& [a, a_constant] : above) {
      for (const auto& [b, b_constant] : below) {
        Row sum;
        for (const auto [x, y] : llvm::zip(a, b)) sum.push_back(y * a[column] - x * b[column]);
        Add(std::move(sum), b_constant * a[column] - a_constant * b[column]);
      }
    }
  }

  std::map<Row, int64_t> rows_;
  bool contradicts_ = false;
};

}  // namespace

bool Mentions(const Polynomial& polynomial, Symbol symbol) {
  return llvm::any_of(polynomial.terms(),
                      [&](const auto& term) { return llvm::is_contained(term.first, symbol); });
}

Polynomial Substitute(const Polynomial& polynomial, Symbol symbol, const Polynomial& value) {
  if (!Mentions(polynomial, symbol)) return polynomial;
  return polynomial + polynomial.CoefficientOf(symbol) * (value - Of(symbol));
}

bool MayHold(const Inequalities& inequalities) {
  std::map<Polynomial::Monomial, size_t> columns;
  for (const Polynomial& inequality : inequalities) {
    for (const auto& [monomial, coefficient] : inequality.terms()) {
      if (!monomial.empty()) columns.try_emplace(monomial, columns.size());
    }
  }
  System system;
  for (const Polynomial& inequality : inequalities) {
    System::Row row(columns.size());
    for (const auto& [monomial, coefficient] : inequality.terms()) {
      if (!monomial.empty()) row[columns[monomial]] = coefficient;
    }
    system.Add(std::move(row), inequality.ConstantTerm());
  }
  return system.MayHold();
}

bool Implies(const Inequalities& known, const Polynomial& claim) {
  return !MayHold(Both(known, {Negation(claim)}));
}

Inequalities Essential(Inequalities inequalities, const Inequalities& known) {
  for (size_t at = inequalities.size(); at-- > 0;) {
    Inequalities others = inequalities;
    others.erase(others.begin() + at);
    if (Implies(Both(others, known), inequalities[at])) inequalities = std::move(others);
  }
  return inequalities;
}

std::optional<Inequalities> Project(const Inequalities& inequalities, Symbol symbol) {
  Inequalities above;
  Inequalities below;
  Inequalities projected;
  for (const Polynomial& inequality : inequalities) {
    const std::optional<int64_t> factor = inequality.CoefficientOf(symbol).AsConstant();
    if (!factor || *factor < -1 || *factor > 1) return std::nullopt;
    (*factor > 0 ? above : *factor < 0 ? below : projected).push_back(inequality);
  }
  for (const Polynomial& a : above) {
    for (const Polynomial& b : below) {
      if (!llvm::is_contained(projected, a + b)) projected.push_back(a + b);
    }
  }
  return projected;
}

}  // namespace vplan::nest
