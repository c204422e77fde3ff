#include "vplan/analysis/affine.h"

#include "vplan/ir/plan.h"

namespace vplan {
namespace {

// Past these a value is an atom, which is always correct.
constexpr unsigned kMaxDepth = 200;
constexpr size_t kMaxTerms = 24;
constexpr size_t kMaxDegree = 5;

bool IsSmall(const Polynomial& polynomial) {
  return polynomial.terms().size() <= kMaxTerms &&
         llvm::all_of(polynomial.terms(),
                      [](const auto& term) { return term.first.size() <= kMaxDegree; });
}

bool CommutesWith(const VPRecipe& recipe, Extension extension) {
  return extension == Extension::kAny ||
         recipe.HasFlags(extension == Extension::kSigned ? kNsw : kNuw);
}

}  // namespace

unsigned AffineAnalysis::AtomFor(VPValue* value, Extension extension) {
  if (extension == Extension::kAny) extension = Extension::kSigned;
  auto [entry, is_new] = atom_ids_.emplace(Key(value, extension), atoms_.size());
  if (is_new) atoms_.push_back({value, extension});
  return entry->second;
}

Polynomial AffineAnalysis::Of(VPValue* value, Extension extension) {
  if (value->bits() == kIndexBits) extension = Extension::kAny;
  if (const llvm::APInt* constant = AsInteger(value)) {
    const llvm::APInt wide = extension == Extension::kUnsigned ? constant->zextOrTrunc(kIndexBits)
                                                               : constant->sextOrTrunc(kIndexBits);
    return Polynomial(wide.getSExtValue());
  }
  if (auto found = known_.find({value, extension}); found != known_.end()) return found->second;
  loop_.plan().Spend(1);
  std::optional<Polynomial> result;
  if (value->def() && depth_ < kMaxDepth && value->bits() <= kIndexBits) {
    ++depth_;
    result = LookInto(*value->def(), extension);
    --depth_;
  }
  if (!result || !IsSmall(*result)) result = Polynomial(1, {AtomFor(value, extension)});
  return known_[{value, extension}] = *result;
}

std::optional<Polynomial> AffineAnalysis::LookInto(const VPRecipe& recipe, Extension extension) {
  // Atoms are numbered as they are met, so operands are visited in order.
  llvm::SmallVector<Polynomial, 3> in;
  auto visit = [&] {
    if (!CommutesWith(recipe, extension) && !recipe.HasFlags(kDisjoint)) return false;
    for (VPValue* input : recipe.inputs()) in.push_back(Of(input, extension));
    return true;
  };
  switch (recipe.opcode()) {
    case Opcode::kOr:
      if (recipe.HasFlags(kDisjoint) && visit()) return in[0] + in[1];
      break;
    case Opcode::kAdd:
      if (visit()) return in[0] + in[1];
      break;
    case Opcode::kSub:
      if (visit()) return in[0] - in[1];
      break;
    case Opcode::kMul:
      if (visit()) return in[0] * in[1];
      break;
    case Opcode::kShl: {
      const llvm::APInt* amount = AsInteger(recipe.operand(1));
      if (!amount || amount->uge(amount->getBitWidth()) || !visit()) break;
      return in[0] * Polynomial(static_cast<int64_t>(uint64_t{1} << amount->getZExtValue()));
    }
    case Opcode::kXor:
      if (!IsAllOnes(recipe.operand(1)) || extension == Extension::kUnsigned) break;
      return Polynomial(-1) - Of(recipe.operand(0), extension);
    case Opcode::kGep:
      if (visit()) return in[0] + in[1] * Polynomial(recipe.Get(Attr::kScale));
      break;
    case Opcode::kInduction:
      if (recipe.result()->scalar_type()->isFloatingPointTy() || !visit()) break;
      return in[0] + in[1] * in[2];
    case Opcode::kTrunc:
      if (recipe.operand(0)->bits() <= kIndexBits && visit()) return in[0];
      break;
    case Opcode::kSExt:
      if (extension == Extension::kUnsigned) break;
      return Of(recipe.operand(0), Extension::kSigned);
    case Opcode::kZExt: {
      // Where both extensions agree, the signed one is the canonical spelling.
      const VPRecipe* source = recipe.operand(0)->def();
      const bool only_unsigned = source && source->HasFlags(kNuw) && !source->HasFlags(kNsw);
      const bool is_signed = recipe.HasFlags(kNonNeg) && !only_unsigned;
      return Of(recipe.operand(0), is_signed ? Extension::kSigned : Extension::kUnsigned);
    }
    default:
      break;
  }
  return std::nullopt;
}

std::optional<AffineForm> AffineAnalysis::AsAffine(const Polynomial& polynomial) {
  const unsigned iv = AtomFor(loop_.canonical_iv(), Extension::kAny);
  const Polynomial stride = polynomial.CoefficientOf(iv);
  const Polynomial base = polynomial - stride * Polynomial(1, {iv});
  auto varies = [&](unsigned id) { return !shapes_.IsUniform(atoms_[id].value); };
  if (!ChangingTerms(stride).IsZero() || !base.TermsWith(varies).IsZero()) return std::nullopt;
  return AffineForm{base, stride};
}

std::vector<unsigned> AffineAnalysis::ChangingAtoms(const Polynomial& polynomial) const {
  std::vector<unsigned> changing;
  for (const auto& [monomial, coefficient] : polynomial.terms()) {
    for (const unsigned id : monomial) {
      if (loop_.Defines(atoms_[id].value) && !llvm::is_contained(changing, id)) {
        changing.push_back(id);
      }
    }
  }
  return changing;
}

Polynomial AffineAnalysis::ChangingTerms(const Polynomial& polynomial) const {
  return polynomial.TermsWith([&](unsigned id) { return loop_.Defines(atoms_[id].value); });
}

std::optional<unsigned> AffineAnalysis::PointerAtom(const Polynomial& polynomial) const {
  for (const auto& [monomial, coefficient] : polynomial.terms()) {
    if (monomial.size() == 1 && coefficient == 1 &&
        atoms_[monomial.front()].value->scalar_type()->isPointerTy()) {
      return monomial.front();
    }
  }
  return std::nullopt;
}

}  // namespace vplan
