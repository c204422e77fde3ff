#include "passes/memory/overlap_tests.h"

#include <numeric>

#include "llvm/ADT/Sequence.h"
#include "passes/memory/checked_indices.h"
#include "passes/support/child_counts.h"
#include "vplan/analysis/quotients.h"
#include "vplan/ir/pattern.h"
#include "vplan/target/tuning.h"

namespace vplan {
namespace {

// Bounds on the two factors of a length, so that a sum of such products cannot overflow.
constexpr int64_t kMaxCount = int64_t{1} << 32;
constexpr int64_t kMaxFactor = int64_t{1} << 27;
// A vector that is loaded fewer iterations after its lanes were stored waits for them longer than
// the scalar loop takes.
constexpr int64_t kNearestFlow = 16;
// A loop that is any shorter has no use for vectors.
constexpr int64_t kLeastSpan = 3;
constexpr const char* kInOrder = "the bounds of an index are in order";

// Whether the loop is sure to perform an access of the stream in each iteration. If so, the memory
// is really there, and its length cannot overflow.
bool IsCertain(const Stream& stream, const Skeleton& skeleton) {
  return stream.simple && !skeleton.HasEarlyExit() &&
         llvm::any_of(stream.accesses,
                      [](const MemoryAccess& access) { return !access.recipe->mask(); });
}

// Whether one stream is a few strides of unknown length ahead of the other.
bool AreRowsApart(const Stream& a, const Stream& b) {
  return a.affine && !a.affine->stride.AsConstant() &&
         llvm::any_of(llvm::seq_inclusive(-kLeastSpan, kLeastSpan), [&](int64_t rows) {
           return rows != 0 && b.address - a.address == a.affine->stride * Polynomial(rows);
         });
}

}  // namespace

VPValue* OverlapTests::Magnitude(VPValue* value) {
  VPBuilder guards = skeleton_.InGuards();
  return guards.Combine(Combiner::kSMax, value, guards.Sub(guards.Index(0), value));
}

VPValue* OverlapTests::Distance(const Stream& earlier, const Stream& later, bool both_ways) {
  const int64_t stride = *earlier.ConstantStride();
  const int64_t step = std::abs(stride);
  // How far the leading edge of `later` is ahead of the trailing edge of `earlier`.
  const Polynomial lead =
      stride > 0 ? later.address - earlier.address + Polynomial(later.high - earlier.low)
                 : earlier.address - later.address + Polynomial(earlier.high - later.low);
  const int64_t slack =
      std::max(earlier.high - earlier.low + later.high - later.low - 2 * step - 1, -step);
  VPValue* gap = expander_.Invariant(lead - Polynomial(step + 1));

  VPBuilder check = skeleton_.InCheck();
  VPValue* lanes = skeleton_.loop->vf_times_uf();
  if (later.writes && !earlier.writes)
    lanes = check.Combine(Combiner::kUMax, lanes, check.Index(kNearestFlow));
  VPValue* vector_bytes = check.Mul(lanes, check.Index(step));
  VPValue* window = check.Add(vector_bytes, check.Index(slack));
  if (both_ways) {
    gap = check.Add(gap, vector_bytes);
    window = check.Add(window, vector_bytes);
  }
  return check.Compare(Predicate::kUge, gap, window);
}

bool OverlapTests::Columns(const Stream& a, const Stream& b, const std::string& why) {
  const std::optional<int64_t> stride = a.affine->stride.AsConstant();
  const int64_t width = std::max(a.high, b.high) - std::min(a.low, b.low);
  if (!stride || !IsSmallOffset(*stride) || width > std::abs(*stride)) return false;

  // The row length is the greatest common divisor of all that tells two addresses apart.
  const Polynomial changing_a = affine_.ChangingTerms(a.affine->base);
  const Polynomial changing_b = affine_.ChangingTerms(b.affine->base);
  const Polynomial fixed = (a.affine->base - changing_a) - (b.affine->base - changing_b);
  std::optional<Polynomial::Monomial> symbols;
  int64_t multiple = 0;
  for (const Polynomial* part : {&changing_a, &changing_b, &fixed}) {
    for (const auto& [monomial, coefficient] : part->terms()) {
      if (!IsSmallOffset(coefficient)) return false;
      multiple = std::gcd(multiple, coefficient);
      Polynomial::Monomial common;
      std::ranges::set_intersection(monomial, symbols.value_or(monomial),
                                    std::back_inserter(common));
      symbols = common;
    }
  }
  if (!symbols) return true;
  llvm::erase_if(*symbols,
                 [&](unsigned id) { return skeleton_.loop->Defines(affine_.atom(id).value); });
  const int64_t step = std::abs(*stride);
  if (symbols->empty()) {
    const uint64_t lanes = multiple / step;
    if (lanes < 2) return false;
    skeleton_.loop->loop().CapLanes(lanes);
    return true;
  }
  const Polynomial row(1, *symbols);
  // A guard on a shorter row covers its multiples.
  for (const auto& [known_row, known_multiple, known_step] : row_guards_) {
    if (known_row == row && known_step == step && multiple % known_multiple == 0) return true;
  }
  row_guards_.emplace(row, multiple, step);
  VPValue* length = Magnitude(expander_.Invariant(row * Polynomial(multiple)));
  VPBuilder check = skeleton_.InCheck();
  VPValue* spare = check.Sub(length, check.Mul(skeleton_.loop->vf_times_uf(), check.Index(step)));
  skeleton_.RequireOfSection(check.Compare(Predicate::kUlt, spare, check.Index(kMaxOffset)), why);
  return true;
}

bool OverlapTests::Footprint(const Stream& a, const Stream& b, const std::string& why) {
  if (AreRowsApart(a, b)) return false;
  const Polynomial origin = a.affine->base - affine_.ChangingTerms(a.affine->base);
  // With a constant stride, the first iteration of each child loop may show that it is too short.
  const std::optional<int64_t> step = a.affine->stride.AsConstant();
  const bool shares_origin = b.affine->base - affine_.ChangingTerms(b.affine->base) == origin;
  if (step && IsSmallOffset(*step) && shares_origin &&
      std::max(a.high, b.high) - std::min(a.low, b.low) > std::abs(*step)) {
    return false;
  }
  const std::optional<Interval> in_a = BoundsOf(a.affine->base - origin, a);
  const std::optional<Interval> in_b = BoundsOf(b.affine->base - origin, b);
  if (!in_a || !in_b) return false;
  VPBuilder guards = skeleton_.InGuards();
  VPValue* stride = Magnitude(expander_.Invariant(a.affine->stride));
  // From the first byte of one to the last byte of the other, measured both ways.
  auto fits = [&](const Interval& from, const Interval& to) {
    VPValue* reach = guards.Add(guards.Sub(to.low, from.low), to.span);
    return guards.Compare(Predicate::kUlt, reach, stride);
  };
  VPValue* holds = guards.Compare(Predicate::kUlt, stride, guards.Index(kMaxOffset));
  holds = guards.Binary(Opcode::kAnd, holds, fits(*in_a, *in_b));
  if (&a != &b) holds = guards.Binary(Opcode::kAnd, holds, fits(*in_b, *in_a));
  if (IsZero(holds)) return false;
  skeleton_.Require(holds, why);
  return true;
}

bool OverlapTests::Trailing(const Stream& store, const Stream& leader, const std::string& why) {
  const int64_t stride = leader.ConstantStride().value_or(0);
  const int64_t step = store.accesses.front().recipe->address()->def()->Get(Attr::kScale);
  if (step <= 0 || step > stride) return false;
  VPBuilder guards = skeleton_.InGuards();
  const Polynomial start = store.address - affine_.ChangingTerms(store.address);
  // How far the first store reaches into the leader's second iteration.
  VPValue* lead = expander_.Invariant(start + Polynomial(store.high) - leader.affine->base -
                                      Polynomial(leader.low + stride));
  VPValue* holds = guards.Compare(Predicate::kSle, lead, guards.Index(0));
  if (const std::optional<Interval> extent = IsOne(holds) ? std::nullopt : ExtentOf(leader)) {
    if (ExtentOf(store) && AreSureToMeet(store, leader)) return false;
    holds = guards.Compare(Predicate::kUge, guards.Sub(lead, guards.Index(1)),
                           guards.Add(extent->span, guards.Index(step)));
  }
  if (IsZero(holds)) return false;
  skeleton_.Require(holds, why);
  return true;
}

std::pair<int64_t, int64_t> OverlapTests::LeastExtentOf(const Stream& stream) {
  constexpr int64_t kMaxSpan = 1 << 16;
  std::pair extent(stream.low, stream.high);
  for (const unsigned id : affine_.ChangingAtoms(stream.address)) {
    const int64_t factor = stream.address.CoefficientOf(id).AsConstant().value_or(0);
    if (factor <= -kMaxFactor || factor >= kMaxFactor) continue;
    const Interval atom = *BoundsOfAtom(id, stream);
    const llvm::APInt* low = AsInteger(atom.low);
    if (!low || !low->isSignedIntN(32)) continue;
    const int64_t first = low->getSExtValue();
    const llvm::APInt* span = AsInteger(atom.span);
    const int64_t last = first + (span ? span->getLimitedValue(kMaxSpan) : kLeastSpan);
    extent.first += std::min(first * factor, last * factor);
    extent.second += std::max(first * factor, last * factor);
  }
  return extent;
}

bool OverlapTests::AreSureToMeet(const Stream& a, const Stream& b) {
  const Polynomial difference = b.address - a.address;
  if (AreRowsApart(a, b)) return true;
  if (!(difference - affine_.ChangingTerms(difference)).IsZero()) return false;
  const auto [a_low, a_high] = LeastExtentOf(a);
  const auto [b_low, b_high] = LeastExtentOf(b);
  return a_low < b_high && b_low < a_high;
}

bool OverlapTests::Extents(const Stream& a, const Stream& b, const std::string& why) {
  const std::optional<Interval> of_a = ExtentOf(a);
  const std::optional<Interval> of_b = ExtentOf(b);
  if (!of_a || !of_b || AreSureToMeet(a, b)) return false;
  VPBuilder guards = skeleton_.InGuards();
  VPValue* lead = guards.Sub(guards.Add(of_a->low, of_a->span), of_b->low);
  // Child loops that walk one array tend to cover the same rows of it.
  const bool is_guess = !a.on_spine && !b.on_spine &&
                        affine_.PointerAtom(a.address) == affine_.PointerAtom(b.address);
  skeleton_.Require(guards.Compare(Predicate::kUgt, lead, guards.Add(of_a->span, of_b->span)), why,
                    is_guess ? std::optional(tuning::kFarWithinArray) : std::nullopt);
  return true;
}

std::optional<OverlapTests::Interval> OverlapTests::ExtentOf(const Stream& stream) {
  auto [entry, is_new] = extents_.try_emplace(&stream);
  if (is_new) entry->second = BoundsOf(stream.address, stream);
  return entry->second;
}

std::optional<OverlapTests::Interval> OverlapTests::BoundsOfAtom(unsigned id,
                                                                 const Stream& stream) {
  const auto [value, extension] = affine_.atom(id);
  VPBuilder guards = skeleton_.InGuards();
  if (const std::optional<Quotient> quotient = Quotient::Of(value, affine_);
      quotient && skeleton_.HasLimit()) {
    VPValue* first = expander_.Invariant(quotient->first);
    VPValue* last = guards.Add(first, guards.Sub(skeleton_.limit(), guards.Index(1)));
    VPValue* low = guards.Binary(Opcode::kUDiv, first, guards.Index(quotient->divisor));
    return Interval{
        low, guards.Sub(guards.Binary(Opcode::kUDiv, last, guards.Index(quotient->divisor)), low)};
  }
  const auto* phi = DefinedBy<VPLoopPhiRecipe>(value);
  if (value == skeleton_.loop->canonical_iv() || (phi && phi->role() == Role::kCounter)) {
    if (!skeleton_.HasLimit()) return std::nullopt;
    return Interval{guards.Index(0), guards.Sub(skeleton_.limit(), guards.Index(1))};
  }
  if (const auto* iv = dyn_cast<VPRegionValue>(value)) {
    if (VPValue* last = LastIterationOf(*iv->region(), affine_, skeleton_))
      return Interval{guards.Index(0), last};
  }
  if (std::optional<Interval> sweep = BoundsOfChildCounter({value, extension})) return sweep;
  // An index of few bits into a table.
  constexpr unsigned kMaxTableBits = 16;
  if (!value->scalar_type()->isIntegerTy() || value->bits() > kIndexBits) return std::nullopt;
  if (!ranges_) ranges_.emplace(guards.plan());
  const llvm::ConstantRange range = extension == Extension::kSigned
                                        ? ranges_->Of(value).sextOrTrunc(kIndexBits)
                                        : ranges_->Of(value).zextOrTrunc(kIndexBits);
  const llvm::APInt span = range.getSignedMax() - range.getSignedMin();
  if (span.getActiveBits() > kMaxTableBits) return BoundsOfIndex({value, extension}, stream);
  return Interval{guards.plan().GetInt(range.getSignedMin()), guards.plan().GetInt(span)};
}

// It is an atom since it may wrap, for all that its flags say.
std::optional<OverlapTests::Interval> OverlapTests::BoundsOfChildCounter(const Atom& index) {
  VPValue* value = index.value;
  if (!DefinedBy(value, Opcode::kInduction) || !value->scalar_type()->isIntegerTy(32) ||
      index.extension == Extension::kAny)
    return std::nullopt;
  Polynomial base = affine_.Of(value);
  const llvm::SmallVector<Stride> strides = TakeStrides(base, *value->def(), affine_);
  if (strides.size() != 1 || strides[0].loop == skeleton_.loop ||
      !affine_.ChangingTerms(base).IsZero())
    return std::nullopt;
  const int64_t step = strides[0].step.AsConstant().value_or(kMaxFactor);
  if (step <= -kMaxFactor || step >= kMaxFactor) return std::nullopt;
  VPValue* last = LastIterationOf(*strides[0].loop, affine_, skeleton_);
  if (!last) return std::nullopt;
  VPBuilder guards = skeleton_.InGuards();
  auto wrapped = [&](VPValue* wide) {
    return guards.Resize(guards.Resize(wide, value->scalar_type(), false), wide->scalar_type(),
                         index.extension == Extension::kSigned);
  };
  VPValue* first = wrapped(expander_.Invariant(base));
  VPValue* end = guards.Add(first, guards.Mul(last, guards.Index(step)));
  skeleton_.Require(
      guards.Binary(Opcode::kAnd, guards.Compare(Predicate::kUlt, last, guards.Index(kMaxCount)),
                    guards.Compare(Predicate::kEq, wrapped(end), end)),
      "an inner loop's counter does not wrap");
  return Interval{step < 0 ? end : first, guards.Mul(last, guards.Index(std::abs(step)))};
}

std::optional<OverlapTests::Interval> OverlapTests::BoundsOfIndex(const Atom& index,
                                                                  const Stream& stream) {
  const VPRegionBlock& loop = *skeleton_.loop;
  VPBuilder guards = skeleton_.InGuards();
  VPValue* zero = guards.Index(0);
  auto wide = [&](VPValue* bound, bool is_signed) {
    return guards.Resize(bound, zero->scalar_type(), is_signed);
  };
  // Such an index is the same under either extension.
  auto from_to = [&](VPValue* low, VPValue* high) {
    skeleton_.Require(
        guards.Binary(Opcode::kAnd, guards.Compare(Predicate::kUle, low, high),
                      guards.Compare(Predicate::kUle, high,
                                     guards.Index(llvm::maxIntN(index.value->bits())))),
        kInOrder);
    return Interval{low, guards.Sub(high, low)};
  };
  if (VPValue* size = CheckedSize(index.value, stream, loop))
    return from_to(zero, guards.Sub(wide(size, false), guards.Index(1)));
  VPValue* x = nullptr;
  VPValue* a = nullptr;
  const Pattern bounded = Either(Either(And(Bind(x), Bind(a)), UMin(Bind(x), Bind(a))),
                                 RecipeOf(Opcode::kURem, Bind(x), Bind(a)));
  if (Match(index.value, bounded)) {
    if (loop.Defines(a) && !index.value->def()->Is(Opcode::kURem)) std::swap(x, a);
    if (loop.Defines(a)) return std::nullopt;
    return from_to(zero,
                   guards.Sub(wide(a, false), guards.Index(index.value->def()->Is(Opcode::kURem))));
  }
  const llvm::SmallVector<Limit> lows = ClampLimits(index.value, /*is_upper=*/false, loop);
  const llvm::SmallVector<Limit> highs = ClampLimits(index.value, /*is_upper=*/true, loop);
  auto is_negative = [](const Limit& limit) {
    return AsInteger(limit.value) && AsInteger(limit.value)->slt(-limit.offset);
  };
  if (!lows.empty() && !highs.empty() && llvm::none_of(lows, is_negative)) {
    auto value_of = [&](const Limit& limit) {
      return guards.Add(wide(guards.Freeze(limit.value), true), guards.Index(limit.offset));
    };
    // A constant lets `AreSureToMeet` see where the range starts.
    const auto* fixed = llvm::find_if(lows, [](const Limit& l) { return AsInteger(l.value); });
    VPValue* low = value_of(fixed == lows.end() ? lows.front() : *fixed);
    VPValue* high = value_of(highs.front());
    for (const Limit& other : lows) {
      VPValue* value = value_of(other);
      if (fixed == lows.end() || AsInteger(value)) {
        low = guards.Combine(Combiner::kSMin, low, value);
      } else {
        skeleton_.Require(guards.Compare(Predicate::kSle, low, value), kInOrder);
      }
    }
    for (const Limit& other : llvm::drop_begin(highs))
      high = guards.Combine(Combiner::kSMax, high, value_of(other));
    return from_to(low, high);
  }
  const llvm::APInt* divisor = nullptr;
  if (!Match(index.value, UDiv(Bind(x), Bind(divisor))) || divisor->isZero() ||
      !skeleton_.HasLimit())
    return std::nullopt;
  const std::optional<AffineForm> form = affine_.AsAffine(affine_.Of(x));
  if (!form || form->stride.AsConstant() != 1 || !affine_.ChangingTerms(form->base).IsZero())
    return std::nullopt;
  VPValue* first =
      wide(guards.Resize(expander_.Invariant(form->base), x->scalar_type(), false), false);
  const Interval dividend =
      from_to(first, guards.Add(first, guards.Sub(skeleton_.limit(), guards.Index(1))));
  auto divide = [&](VPValue* value) {
    return guards.Binary(Opcode::kUDiv, value, guards.Index(divisor->getZExtValue()));
  };
  return Interval{divide(first),
                  guards.Sub(divide(guards.Add(first, dividend.span)), divide(first))};
}

std::optional<OverlapTests::Interval> OverlapTests::BoundsOf(const Polynomial& polynomial,
                                                             const Stream& stream) {
  VPBuilder guards = skeleton_.InGuards();
  const Polynomial fixed = polynomial - affine_.ChangingTerms(polynomial);
  Interval bounds{expander_.Invariant(fixed + Polynomial(stream.low)),
                  guards.Index(stream.high - stream.low - 1)};
  for (const unsigned id : affine_.ChangingAtoms(polynomial)) {
    const Polynomial coefficient = polynomial.CoefficientOf(id);
    if (!affine_.ChangingTerms(coefficient).IsZero()) return std::nullopt;
    const std::optional<Interval> atom = BoundsOfAtom(id, stream);
    if (!atom) return std::nullopt;
    VPValue* factor = expander_.Invariant(coefficient);
    VPValue* magnitude = Magnitude(factor);
    if (!IsCertain(stream, skeleton_)) {
      skeleton_.Require(
          guards.Binary(Opcode::kAnd,
                        guards.Compare(Predicate::kUlt, atom->span, guards.Index(kMaxCount)),
                        guards.Compare(Predicate::kUlt, magnitude, guards.Index(kMaxFactor))),
          "the length of a range does not overflow");
    }
    VPValue* falls = guards.Compare(Predicate::kSlt, factor, guards.Index(0));
    VPValue* lowest = guards.Select(falls, guards.Add(atom->low, atom->span), atom->low);
    bounds.low = guards.Add(bounds.low, guards.Mul(lowest, factor));
    bounds.span = guards.Add(bounds.span, guards.Mul(atom->span, magnitude));
  }
  return bounds;
}

}  // namespace vplan
