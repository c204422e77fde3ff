#include "passes/memory/bit_terms.h"

#include "vplan/ir/builder.h"
#include "vplan/ir/fold.h"

namespace vplan {
namespace {

constexpr int kMaxDepth = 8;

}  // namespace

// If `value` is the low bits of the dividend, or of its negation, plus a constant: those bits as
// a function of the iteration.
std::optional<AffineForm> BitTerms::AsResidue(const VPValue* value) {
  const VPRecipe* cut = DefinedBy(value, Opcode::kAnd);
  const llvm::APInt* kept = cut ? AsInteger(cut->operand(1)) : nullptr;
  if (!kept || kept->uge(division_.divisor()) || value->bits() > kIndexBits) return std::nullopt;
  const std::optional<AffineForm> form = affine_.AsAffine(affine_.Of(cut->operand(0)));
  const std::optional<int64_t> stride = form ? form->stride.AsConstant() : std::nullopt;
  if (stride != 1 && stride != -1) return std::nullopt;
  const Polynomial offset = form->base - form->stride * division_.first;
  if (!offset.AsConstant()) return std::nullopt;
  return AffineForm{offset, form->stride};
}

// The constant that `value` is in that case, or null if it depends on more.
VPValue* BitTerms::Evaluate(VPValue* value, Case& given, int depth) {
  if (auto found = given.known.find(value); found != given.known.end()) return found->second;
  VPValue* constant = Compute(value, given, depth);
  return given.known[value] = constant;
}

VPValue* BitTerms::Compute(VPValue* value, Case& given, int depth) {
  VPlan& plan = affine_.loop().plan();
  if (AsInteger(value)) return value;
  if (!value->scalar_type()->isIntegerTy()) return nullptr;
  VPRecipe* def = value->def();
  if (const std::optional<AffineForm> residue = AsResidue(value)) {
    const uint64_t sum = static_cast<uint64_t>(*residue->base.AsConstant()) +
                         given.position * *residue->stride.AsConstant();
    return plan.GetInt(value->scalar_type(), sum & AsInteger(def->operand(1))->getZExtValue());
  }
  if (ranges_.FitsUnsigned(value, 1) && !DefinedBy(value, Opcode::kZExt) &&
      !DefinedBy(value, Opcode::kNot)) {
    if (given.flag && given.flag != value) return nullptr;
    given.flag = value;
    return plan.GetInt(value->scalar_type(), given.is_set);
  }
  if (!def || !def->Has(kElementwise) || !def->IsPure() || depth == kMaxDepth) return nullptr;
  llvm::SmallVector<VPValue*, 3> operands;
  for (VPValue* operand : def->operands()) {
    operands.push_back(Evaluate(operand, given, depth + 1));
    if (!operands.back()) return nullptr;
  }
  if (def->num_operands() > 2 && !def->Is(Opcode::kSelect)) return nullptr;
  VPRecipe* copy = VPBuilder::Before(def).Insert(def->CloneWith(operands, def->ResultTypes()));
  VPValue* folded = Fold(*copy);
  copy->Erase();
  return folded && AsInteger(folded) ? folded : nullptr;
}

bool BitTerms::PlacesBit(VPValue* term, int64_t order, VPValue*& flag) {
  for (int64_t position = 0; position < division_.divisor(); ++position) {
    Case if_set{position, true, flag};
    const VPValue* set = Evaluate(term, if_set);
    if (!set || !AsInteger(set)->isOneBitSet(position ^ order)) return false;
    if (!flag) continue;
    Case if_clear{position, false, flag};
    const VPValue* clear = Evaluate(term, if_clear);
    if (!clear || !IsZero(clear)) return false;
  }
  return true;
}

std::optional<BitAction> BitTerms::ActionOf(VPValue* word, llvm::ArrayRef<VPMemoryRecipe*> loads,
                                            int64_t order, bool is_set, VPValue*& flag) {
  std::optional<BitAction> action;
  for (int64_t position = 0; position < division_.divisor(); ++position) {
    auto from = [&](int64_t old) {
      Case given{position, is_set, flag};
      for (const VPMemoryRecipe* load : loads)
        given.known[load->result()] = load->plan().GetInt(word->scalar_type(), old);
      const VPValue* constant = Evaluate(word, given);
      return constant ? AsInteger(constant) : nullptr;
    };
    const llvm::APInt* from_zeros = from(0);
    const llvm::APInt* from_ones = from(-1);
    if (!from_zeros || !from_ones) return std::nullopt;
    const auto bit = llvm::APInt::getOneBitSet(word->bits(), position ^ order);
    const bool sets = *from_zeros == bit;
    const bool clears = *from_ones == ~bit;
    const BitAction here = sets ? BitAction::kSet : clears ? BitAction::kClear : BitAction::kKeep;
    if ((sets && clears) || (!sets && !from_zeros->isZero()) ||
        (!clears && !from_ones->isAllOnes()) || action.value_or(here) != here)
      return std::nullopt;
    action = here;
  }
  return action;
}

}  // namespace vplan
