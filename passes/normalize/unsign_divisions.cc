#include "passes/normalize/unsign_divisions.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/IR/InstrTypes.h"
#include "passes/cleanup/simplify.h"
#include "passes/support/first_iteration.h"
#include "passes/support/polynomial_expander.h"
#include "vplan/analysis/ranges.h"

namespace vplan {
namespace {

// Tells the users of `counter` that its sign bit is clear. It starts from `first`.
void ClearSign(VPValue* counter, VPValue* first, const VPRegionBlock& loop) {
  for (VPRecipe* user : llvm::to_vector(counter->users())) {
    const llvm::APInt* constant = user->num_operands() == 2 ? AsInteger(user->operand(1)) : nullptr;
    if (!constant || !loop.Contains(user) || user->mask()) continue;
    VPBuilder builder = VPBuilder::Before(user);
    if (user->Is(Opcode::kAnd) && constant->isNegative()) {
      user->SetOperand(1,
                       loop.plan().GetInt(*constant ^ llvm::APInt::getSignMask(counter->bits())));
    } else if (user->Is(Opcode::kSDiv) && constant->sgt(1)) {
      // Unlike `counter`, this says that it does not wrap as an unsigned number.
      VPValue* dividend = builder.Induction(first, builder.Int(counter, 1), loop.canonical_iv());
      if (dividend->def()) dividend->def()->set_flags(kNuw);
      user->ReplaceWith(
          constant->isPowerOf2()
              ? builder.Binary(Opcode::kLShr, dividend, builder.Int(counter, constant->logBase2()))
              : builder.Binary(Opcode::kUDiv, dividend, user->operand(1)));
    }
  }
}

// The correction for a negative remainder tests what `ClearSign` has settled.
void FoldComparisons(const VPRegionBlock& loop) {
  const Ranges ranges(loop.plan());
  for (VPRecipe* compare : RecipesIn(loop)) {
    if (!compare->Is(Opcode::kICmp) || !DefinedBy(compare->operand(0), Opcode::kAnd) ||
        !AsInteger(compare->operand(1)))
      continue;
    const auto predicate = compare->Get<llvm::CmpInst::Predicate>(Attr::kPredicate);
    const llvm::ConstantRange tested = ranges.Of(compare->operand(0));
    const llvm::ConstantRange bound = ranges.Of(compare->operand(1));
    const bool always = tested.icmp(predicate, bound);
    if (always || tested.icmp(llvm::CmpInst::getInversePredicate(predicate), bound))
      compare->ReplaceWith(loop.plan().GetBool(always));
  }
}

}  // namespace

PassResult UnsignDivisions(const Skeleton& skeleton, const PassContext& context) {
  const VPRegionBlock& loop = *skeleton.loop;
  auto divides = [](const VPRecipe* recipe) {
    const llvm::APInt* divisor =
        recipe->Is(Opcode::kSDiv) ? AsInteger(recipe->operand(1)) : nullptr;
    return divisor && divisor->sgt(1) && recipe->result()->bits() <= kIndexBits;
  };
  const auto divisions = llvm::to_vector(llvm::make_filter_range(RecipesIn(loop), divides));
  if (divisions.empty() || !skeleton.HasLimit()) return PassResult::Unchanged();

  const llvm::DenseSet<const VPRecipe*> addressing = SteeringRecipes(loop, /*exits_too=*/false);
  AffineAnalysis affine(loop);
  PolynomialExpander expander(affine, skeleton);
  llvm::MapVector<VPValue*, VPValue*> counters;  // With their first values.
  for (const VPRecipe* division : divisions) {
    VPValue* counter = division->operand(0);
    const std::optional<AffineForm> form = affine.AsAffine(affine.Of(counter, Extension::kAny));
    if (!addressing.contains(division) || !form || form->stride.AsConstant() != 1 ||
        !affine.ChangingTerms(form->base).IsZero() || form->base.ConstantTerm() < 0 ||
        counters.contains(counter))
      continue;
    VPBuilder guards = skeleton.InGuards();
    VPValue* first = counters[counter] =
        guards.Resize(expander.Invariant(form->base), counter->scalar_type(), false);
    VPValue* wide = guards.Resize(first, loop.plan().index_type(), /*is_signed=*/true);
    VPValue* room = guards.Sub(guards.Index(llvm::maxIntN(counter->bits())), wide);
    skeleton.Require(
        guards.And(
            guards.Compare(Predicate::kSge, wide, guards.Index(0)),
            guards.Compare(Predicate::kUle, guards.Sub(skeleton.limit(), guards.Index(1)), room)),
        "the index at " + PositionOf(*division) + " is not negative");
  }
  if (counters.empty()) return PassResult::Unchanged();
  for (const auto& [counter, first] : counters) ClearSign(counter, first, loop);
  FoldComparisons(loop);
  (void)Simplify(skeleton.plan(), context);
  return PassResult::Changed();
}

}  // namespace vplan
