#include "vplan/analysis/quotients.h"

#include "vplan/ir/pattern.h"

namespace vplan {
namespace {

constexpr uint64_t kMaxDivisor = uint64_t{1} << 32;

}  // namespace

std::optional<Polynomial> StartOfCounter(VPValue* counter, AffineAnalysis& affine) {
  auto first_of = [&](Extension extension) -> std::optional<Polynomial> {
    const std::optional<AffineForm> form = affine.AsAffine(affine.Of(counter, extension));
    if (!form || form->stride.AsConstant() != 1 || !affine.ChangingTerms(form->base).IsZero())
      return std::nullopt;
    return form->base;
  };
  // A narrow sum is a polynomial of unsigned numbers only if it does not wrap.
  const bool is_narrow = counter->bits() < kIndexBits;
  if (const auto first = is_narrow ? first_of(Extension::kUnsigned) : std::nullopt) return first;
  // Else it must start too low to wrap.
  const std::optional<Polynomial> first = first_of(Extension::kAny);
  const uint64_t start = first ? first->AsConstant().value_or(-1) : -1;
  const uint64_t trips = affine.loop().loop().max_trips;
  if (!llvm::isUInt<32>(start) ||
      (is_narrow && (trips == 0 || !llvm::isUIntN(counter->bits(), start + trips - 1))))
    return std::nullopt;
  return Polynomial(static_cast<int64_t>(start));
}

std::optional<Quotient> Quotient::Of(VPValue* value, AffineAnalysis& affine) {
  VPValue* dividend = nullptr;
  const llvm::APInt* constant = nullptr;
  const bool shifts = Match(value, LShr(Bind(dividend), Bind(constant)));
  if ((!shifts && !Match(value, UDiv(Bind(dividend), Bind(constant)))) ||
      value->bits() > kIndexBits ||
      constant->ugt(shifts ? std::min(llvm::Log2_64(kMaxDivisor), value->bits() - 1)
                           : kMaxDivisor)) {
    return std::nullopt;
  }
  const uint64_t divisor =
      shifts ? uint64_t{1} << constant->getZExtValue() : constant->getZExtValue();
  if (divisor < 2) return std::nullopt;
  const std::optional<Polynomial> first = StartOfCounter(dividend, affine);
  return first ? std::optional(Quotient{*first, divisor}) : std::nullopt;
}

}  // namespace vplan
