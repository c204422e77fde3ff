#include "passes/support/polynomial_expander.h"

#include "llvm/ADT/Sequence.h"

namespace vplan {

VPValue* ExpandPolynomial(const Polynomial& polynomial, VPBuilder& builder,
                          llvm::function_ref<Atom(unsigned)> atom) {
  llvm::Type* index_type = builder.plan().index_type();
  VPValue* sum = builder.Index(0);
  // The constant term comes last.
  for (const auto& [monomial, coefficient] : llvm::reverse(polynomial.terms())) {
    VPValue* product = builder.Index(1);
    for (const unsigned id : monomial) {
      const auto [value, extension] = atom(id);
      VPValue* factor = value->scalar_type()->isPointerTy()
                            ? builder.Cast(Opcode::kPtrToInt, value, index_type)
                            : builder.Resize(value, index_type, extension == Extension::kSigned);
      product = builder.Mul(product, factor);
    }
    sum = coefficient == -1 ? builder.Sub(sum, product)
                            : builder.Add(sum, builder.Mul(product, builder.Index(coefficient)));
  }
  return sum;
}

VPValue* PolynomialExpander::Integer(const Polynomial& polynomial, VPBuilder& builder) const {
  return ExpandPolynomial(polynomial, builder, [&](unsigned id) { return affine_.atom(id); });
}

VPValue* PolynomialExpander::Invariant(const Polynomial& polynomial) {
  VPValue*& value = integers_[polynomial];
  VPBuilder guards = skeleton_.InGuards();
  if (!value) value = Integer(polynomial, guards);
  return value;
}

VPValue* PolynomialExpander::InvariantPointer(const Polynomial& polynomial, unsigned base) {
  if (auto found = pointers_.find(polynomial); found != pointers_.end()) return found->second;
  const int64_t constant = polynomial.ConstantTerm();
  // Addresses that differ by a constant share the rest.
  VPValue* from =
      constant ? InvariantPointer(polynomial.WithoutConstant(), base) : affine_.atom(base).value;
  VPValue* offset = Invariant(constant ? Polynomial(constant) : polynomial - Polynomial(1, {base}));
  return pointers_[polynomial] = skeleton_.InGuards().Gep(from, offset);
}

VPValue* PolynomialExpander::Pointer(const Polynomial& polynomial, VPBuilder& builder) {
  const std::optional<unsigned> base = affine_.PointerAtom(polynomial);
  if (!base) return nullptr;
  VPValue* pointer = affine_.atom(*base).value;
  if (affine_.loop().Defines(pointer)) {
    return builder.Gep(pointer, Integer(polynomial - Polynomial(1, {*base}), builder));
  }
  const Polynomial changing = affine_.ChangingTerms(polynomial);
  pointer = InvariantPointer(polynomial - changing, *base);
  return builder.Gep(pointer, Integer(changing, builder));
}

void AssumeValue(unsigned atom, int64_t value, AffineAnalysis& affine, const VPRegionBlock& loop) {
  for (VPRecipe* recipe : RecipesIn(loop)) {
    if (recipe->Is(Opcode::kIterate) || recipe->Has(kPhi) || recipe->Has(kTerminator)) continue;
    for (const unsigned index : llvm::seq(recipe->num_operands())) {
      VPValue* operand = recipe->operand(index);
      if (loop.Defines(operand) || !operand->scalar_type()->isIntegerTy() ||
          operand->bits() > kIndexBits)
        continue;
      const Polynomial whole = affine.Of(operand);
      const uint64_t multiple = whole.CoefficientOf(atom).AsConstant().value_or(0);
      if (whole.terms().size() == 1 && multiple != 0)
        recipe->SetOperand(index, loop.plan().GetInt(operand->scalar_type(), multiple * value));
    }
  }
}

}  // namespace vplan
