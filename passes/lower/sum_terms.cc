#include "passes/lower/sum_terms.h"

#include "llvm/IR/DerivedTypes.h"
#include "vplan/ir/pattern.h"
#include "vplan/target/tuning.h"

namespace vplan {
namespace {

using Source = SumTerm::Source;

// Reads `value` as signed or unsigned, and goes back through the extensions that keep that number.
Source Strip(VPValue* value, bool is_signed) {
  while (DefinedBy(value, Opcode::kZExt) || (is_signed && DefinedBy(value, Opcode::kSExt))) {
    is_signed = value->def()->Is(Opcode::kSExt);
    value = value->def()->operand(0);
  }
  return {value, is_signed};
}

unsigned WidthOf(const Source& source) {
  if (!source.value) return 0;
  const llvm::APInt* constant = AsInteger(source.value);
  if (!constant) return source.value->bits();
  return llvm::PowerOf2Ceil(source.is_signed ? constant->getSignificantBits()
                                             : constant->getActiveBits());
}

}  // namespace

SumTerm SumTerm::Of(VPValue* value) {
  VPValue* x = nullptr;
  VPValue* y = nullptr;
  SumTerm term{Opcode::kDot};
  const unsigned sum_bits = value->bits();
  Source source{value, true};
  for (;;) {
    source = Strip(source.value, source.is_signed);
    const auto* select = DefinedBy<VPSelectRecipe>(source.value);
    if (!select || (!IsZero(select->if_true()) && !IsZero(select->if_false()))) break;
    term.masks.emplace_back(select->condition(), IsZero(select->if_false()));
    source.value = IsZero(select->if_false()) ? select->if_true() : select->if_false();
  }
  term.a = source;
  term.b = {nullptr, source.is_signed};
  const VPRecipe* recipe = source.value->def();
  if (!recipe) return term;

  if (Match(source.value, Mul(Bind(x), Bind(y)))) {
    const Source a = Strip(x, true);
    const Source b = Strip(y, true);
    // Factors of half the width cannot overflow.
    const bool fits = WidthOf(a) + WidthOf(b) <= recipe->result()->bits();
    const bool is_signed = a.is_signed || b.is_signed;
    const bool is_exact = recipe->result()->bits() == sum_bits ||
                          (fits && source.is_signed == is_signed) ||
                          (recipe->HasFlags(kNsw) && source.is_signed);
    if (is_exact) return {Opcode::kDot, a, b, term.masks};
  }
  if (Match(source.value, Abs(Sub(Bind(x), Bind(y)))) && IsExtension(x) && IsExtension(y)) {
    const Source a = Strip(x, true);
    const Source b = Strip(y, true);
    if (!a.is_signed && !b.is_signed) return {Opcode::kSumAbsDiff, a, b, term.masks};
  }
  return term;
}

unsigned SumTerm::bits() const { return std::max({least_bits, WidthOf(a), WidthOf(b)}); }

bool SumTerm::Fit(const VPType& type, const Target& target) {
  if (bits() >= BitsOf(type.scalar) || !llvm::isPowerOf2_32(bits())) return false;
  const VPType narrow = VPType::Vector(type.scalar->getWithNewBitWidth(bits()), type.lanes);
  // So few truth values come from wide comparisons, and are best counted at that width.
  const bool counts = !b.value && WidthOf(a) <= 1;
  if (counts && type.lanes.getKnownMinValue() < tuning::kLanesToCountInBytes) return false;
  const bool is_plain = !b.value && !a.is_signed;
  if (is_plain && target.Supports(Feature::kSumAbsDiff, narrow)) opcode = Opcode::kSumAbsDiff;
  return target.Supports(opcode == Opcode::kDot ? Feature::kDot : Feature::kSumAbsDiff, narrow);
}

VPValue* SumTerm::AddTo(VPValue* sums, llvm::ElementCount lanes, VPBuilder& builder) const {
  VPlan& plan = builder.plan();
  llvm::Type* narrow = plan.IntType(bits());
  auto splat = [&](int64_t value) { return builder.Broadcast(plan.GetInt(narrow, value), lanes); };
  VPValue* left = builder.Resize(a.value, narrow, a.is_signed);
  VPValue* right =
      b.value ? builder.Resize(b.value, narrow, b.is_signed) : splat(opcode == Opcode::kDot);
  // Innermost first: an inner mask may be poison where an outer one is off.
  for (auto [mask, wanted] : llvm::reverse(masks)) {
    VPValue* off = splat(0);
    left = wanted ? builder.Select(mask, left, off) : builder.Select(mask, off, left);
    if (!b.value) continue;
    // A lane that is off may be poison.
    right = wanted ? builder.Select(mask, right, off) : builder.Select(mask, off, right);
  }
  VPValue* total = builder.Value(opcode, {sums, left, right}, sums->type());
  if (opcode == Opcode::kDot) {
    // An extended factor is the same number if it is read as signed.
    const bool is_extended = std::max(WidthOf(a), WidthOf(b)) < least_bits && least_bits > 8;
    total->def()->set_flags((a.is_signed || is_extended ? Flags{kSignedA} : 0) |
                            (b.is_signed || is_extended ? Flags{kSignedB} : 0));
  }
  return total;
}

}  // namespace vplan
