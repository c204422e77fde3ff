#include "vplan/nest/guard.h"

#include <cmath>
#include <map>

#include "llvm/ADT/STLExtras.h"
#include "vplan/nest/subscripts.h"

namespace vplan::nest {
namespace {

constexpr int64_t kPointerBytes = 8;
constexpr size_t kMaxTests = 64;
constexpr unsigned kMinParameterBits = 10;
constexpr unsigned kMaxParameterBits = 30;
constexpr double kMaxMagnitude = 0x1p60;

bool NeverNegative(const Polynomial& polynomial) {
  return llvm::all_of(polynomial.terms(), [](const auto& term) { return term.second > 0; });
}

Polynomial Minus(const Polynomial& polynomial) { return Polynomial() - polynomial; }

// Keeps only what may be the least.
void AddLeast(std::vector<Polynomial>& least, const Polynomial& value) {
  if (llvm::any_of(least, [&](const Polynomial& old) { return NeverNegative(value - old); }))
    return;
  llvm::erase_if(least, [&](const Polynomial& old) { return NeverNegative(old - value); });
  least.push_back(value);
}

// The values that some polynomials take.
struct Range {
  std::vector<Polynomial> first;
  std::vector<Polynomial> minus_end;

  Guard::Extent AsExtent(unsigned array) const {
    Guard::Extent extent = {array, first};
    for (const Polynomial& bound : minus_end) extent.end.push_back(Minus(bound));
    return extent;
  }

  void Add(const Polynomial& value, int64_t length, llvm::ArrayRef<Span> loops) {
    for (const Polynomial& bound : LowerBounds(value, loops)) AddLeast(first, bound);
    for (const Polynomial& bound : LowerBounds(Minus(value + Polynomial(length)), loops))
      AddLeast(minus_end, bound);
  }
};

struct Placed {
  Access* access;
  std::vector<Span> loops;
};

class GuardBuilder {
 public:
  explicit GuardBuilder(Tree& tree)
      : tree_(tree), guard_(tree.guard), pinned_(tree.arrays.size()), bytes_(tree.arrays.size()) {
    for (Node& node : tree.body) Visit(node);
    MeasureLoads(tree.results);
    MeasureLoads(guard_.steady);
  }

  bool Run(llvm::function_ref<bool(unsigned, unsigned)> may_overlap) {
    for (const auto [a, array] : llvm::enumerate(tree_.arrays)) {
      if (array.written) AddSubscripts(pinned_[a]);
      if (array.written && array.table) RequireWithin(bytes_[a], Of(array.table->pitch));
      for (unsigned b = 0; b < a; ++b) {
        if (!(array.written || tree_.arrays[b].written) || !may_overlap(a, b)) continue;
        if (unbounded_.contains(a) || unbounded_.contains(b)) return false;
        if (!bytes_[a].first.empty() && !bytes_[b].first.empty())
          guard_.apart.emplace_back(bytes_[a].AsExtent(a), bytes_[b].AsExtent(b));
      }
    }
    for (const auto& [array, range] : rows_) guard_.rows.push_back(range.AsExtent(array));
    return LimitParameters() && guard_.inequalities.size() + guard_.apart.size() <= kMaxTests &&
           MayHold(FactsOf(guard_));
  }

 private:
  void Visit(Node& node) {
    if (node.IsAccess()) {
      pinned_[node.access.array].push_back({&node.access, loops_});
      Measure(node.access);
      MeasureLoads(node.Roots());
      return;
    }
    for (const Carried& carried : node.carried) MeasureLoads({carried.start});
    loops_.push_back({node.symbol, node.lower.front(), node.upper.front() - Polynomial(1)});
    Range indices;
    indices.Add(Of(node.symbol), 1, loops_);
    llvm::append_range(computed_, llvm::concat<Polynomial>(indices.first, indices.minus_end));
    llvm::append_range(mentioned_, node.Domain());
    indices_.insert(node.symbol);
    for (Node& child : node.body) Visit(child);
    for (const Carried& carried : node.carried) MeasureLoads({carried.next});
    loops_.pop_back();
  }

  void MeasureLoads(const std::vector<const Expr*>& roots) {
    for (const Expr* expr : Reach(roots)) {
      if (expr->Is(Expr::Kind::kLoad)) Measure(expr->access);
    }
  }

  void Measure(const Access& access) {
    mentioned_.push_back(access.offset);
    if (access.pointer) {
      unbounded_.insert(access.array);
    } else if (const std::optional<RowTable>& table = tree_.arrays[access.array].table) {
      const Polynomial row = access.offset.CoefficientOf(table->pitch);
      rows_[access.array].Add(row, 1, loops_);
      bytes_[table->array].Add(row * Polynomial(table->entry_bytes), kPointerBytes, loops_);
      bytes_[access.array].Add(Substitute(access.offset, table->pitch, {}), access.bytes, loops_);
    } else {
      bytes_[access.array].Add(access.offset, access.bytes, loops_);
    }
  }

  // Offsets that differ by less than a row, below some level, are in the same row of that level.
  void AddSubscripts(const std::vector<Placed>& accesses) {
    std::vector<Access*> all;
    for (const Placed& placed : accesses) all.push_back(placed.access);
    const std::vector<Polynomial> rows = RecoverSubscripts(all, indices_);
    for (const auto [level, row] : llvm::enumerate(rows)) {
      Range within;
      for (const auto& [access, loops] : accesses) {
        Polynomial offset = access->subscripts.front();
        for (size_t below = 0; below < level; ++below)
          offset = offset + rows[below] * access->subscripts[below + 1];
        within.Add(offset, access->bytes, loops);
      }
      RequireWithin(within, row);
    }
  }

  void RequireWithin(const Range& range, const Polynomial& length) {
    for (const Polynomial& first : range.first) {
      for (const Polynomial& minus_end : range.minus_end)
        Require(guard_, length + first + minus_end);
    }
  }

  bool LimitParameters() {
    llvm::append_range(computed_, guard_.inequalities);
    for (Range& range : bytes_)
      llvm::append_range(computed_, llvm::concat<Polynomial>(range.first, range.minus_end));
    for (const Polynomial& polynomial : llvm::concat<Polynomial>(computed_, mentioned_)) {
      for (const auto& [monomial, coefficient] : polynomial.terms()) {
        for (const Symbol symbol : monomial) {
          if (!indices_.contains(symbol)) guard_.parameters.insert(symbol);
        }
      }
    }
    // The most that the terms of one sign add up to.
    auto reach = [&](const Polynomial& polynomial, int sign) {
      double sum = 0;
      for (const auto& [monomial, coefficient] : polynomial.terms()) {
        sum += std::ldexp(std::max(0.0, sign * static_cast<double>(coefficient)),
                          static_cast<int>(guard_.parameter_bits * monomial.size()));
      }
      return sum;
    };
    auto fits = [&](const Polynomial& value) {
      return reach(value, 1) + reach(value, -1) < kMaxMagnitude;
    };
    guard_.parameter_bits = kMaxParameterBits;
    while (!llvm::all_of(computed_, fits)) {
      if (--guard_.parameter_bits < kMinParameterBits) return false;
    }
    llvm::erase_if(guard_.inequalities, [&](const Polynomial& inequality) {
      return 1.5 * reach(inequality, -1) < static_cast<double>(inequality.ConstantTerm());
    });
    return true;
  }

  Tree& tree_;
  Guard& guard_;
  std::vector<Span> loops_;
  Symbols indices_;
  std::vector<std::vector<Placed>> pinned_;  // By array, like `bytes_`.
  std::vector<Range> bytes_;
  std::map<unsigned, Range> rows_;
  std::set<unsigned> unbounded_;
  std::vector<Polynomial> computed_;   // These must not overflow.
  std::vector<Polynomial> mentioned_;  // These have parameters whose signs were relied on.
};

}  // namespace

std::vector<Polynomial> LowerBounds(const Polynomial& value, llvm::ArrayRef<Span> loops) {
  std::vector<Polynomial> bounds = {value};
  for (const Span& loop : llvm::reverse(loops)) {
    for (const Polynomial& bound : std::exchange(bounds, {})) {
      const Polynomial slope = bound.CoefficientOf(loop.index);
      const bool rises = NeverNegative(slope);
      for (const Polynomial* end : {&loop.first, &loop.last}) {
        if (end == &loop.first ? !rises && NeverNegative(Minus(slope)) : rises) continue;
        const Polynomial at_end = Substitute(bound, loop.index, *end);
        if (!llvm::is_contained(bounds, at_end)) bounds.push_back(at_end);
      }
    }
  }
  return bounds;
}

void Require(Guard& guard, const Polynomial& inequality, llvm::ArrayRef<Span> loops) {
  for (const auto& [monomial, coefficient] : inequality.terms()) {
    for (const Symbol symbol : monomial) {
      if (llvm::none_of(loops, [&](const Span& loop) { return loop.index == symbol; }))
        guard.parameters.insert(symbol);
    }
  }
  for (const Polynomial& bound : LowerBounds(inequality, loops)) {
    if (!NeverNegative(bound)) AddLeast(guard.inequalities, bound);
  }
}

bool CompleteGuard(Tree& tree, llvm::function_ref<bool(unsigned, unsigned)> may_overlap) {
  return GuardBuilder(tree).Run(may_overlap);
}

Inequalities FactsOf(const Guard& guard) {
  Inequalities facts;
  for (const Symbol parameter : guard.parameters) facts.push_back(Of(parameter));
  for (const Polynomial& inequality : guard.inequalities) {
    // Products would only slow the solver down.
    if (llvm::all_of(inequality.terms(), [](const auto& term) { return term.first.size() <= 1; }))
      facts.push_back(inequality);
  }
  return facts;
}

}  // namespace vplan::nest
