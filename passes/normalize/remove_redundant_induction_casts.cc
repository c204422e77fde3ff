#include "passes/normalize/remove_redundant_induction_casts.h"

#include "llvm/ADT/SetVector.h"
#include "passes/cleanup/remove_dead_recipes.h"
#include "passes/support/child_counts.h"
#include "passes/support/polynomial_expander.h"

namespace vplan {
namespace {

// The low `bits` of `source`, extended, and then shifted right.
struct Cast {
  VPValue* source;
  unsigned bits;
  bool is_signed;
  unsigned shift = 0;
  unsigned cleared = 0;  // So many low bits of the source must be zero.
};

std::optional<Cast> AsCast(const VPRecipe& recipe) {
  if (recipe.num_results() != 1 || recipe.result()->bits() > kIndexBits) return std::nullopt;
  if (recipe.Is(Opcode::kZExt) || recipe.Is(Opcode::kSExt)) {
    return Cast{recipe.operand(0), recipe.operand(0)->bits(), recipe.Is(Opcode::kSExt)};
  }
  const llvm::APInt* constant = recipe.num_operands() == 2 ? AsInteger(recipe.operand(1)) : nullptr;
  if (!constant) return std::nullopt;
  if (recipe.Is(Opcode::kAShr) && constant->ult(constant->getBitWidth() - 1)) {
    return Cast{recipe.operand(0), constant->getBitWidth(), true,
                static_cast<unsigned>(constant->getZExtValue())};
  }
  // A narrower mask is a ring buffer, which is meant to wrap.
  if (recipe.Is(Opcode::kAnd) && constant->isShiftedMask() && constant->getActiveBits() >= 16) {
    return Cast{recipe.operand(0), constant->getActiveBits(), false, 0, constant->countr_zero()};
  }
  return std::nullopt;
}

bool IsMultiple(const Polynomial& polynomial, unsigned log2) {
  return llvm::all_of(polynomial.terms(), [&](const auto& term) {
    return static_cast<unsigned>(llvm::countr_zero(static_cast<uint64_t>(term.second))) >= log2;
  });
}

// The recipes of the loop that compute its addresses, operands first.
llvm::SmallVector<VPRecipe*> AddressRecipes(const VPRegionBlock& loop) {
  llvm::DenseSet<const VPRecipe*> needed;
  llvm::SmallVector<VPRecipe*> found;
  const auto recipes = RecipesIn(loop);
  for (VPRecipe* recipe : llvm::reverse(recipes)) {
    if (const auto* memory = dyn_cast<VPMemoryRecipe>(recipe)) {
      needed.insert(memory->address()->def());
    } else if (needed.contains(recipe) && recipe->Has(kElementwise)) {
      found.push_back(recipe);
      for (const VPValue* operand : recipe->operands()) needed.insert(operand->def());
    }
  }
  std::ranges::reverse(found);
  return found;
}

bool NeedsRemoval(const VPRecipe& recipe, const Cast& cast, AffineAnalysis& affine) {
  const Polynomial result = affine.Of(recipe.result());
  if (!affine.AsAffine(result)) return true;
  // One that all lanes share leaves the address affine, but no overlap test can bound it.
  return cast.bits >= 32 && llvm::any_of(affine.ChangingAtoms(result), [&](unsigned id) {
           return !isa<VPRegionValue>(affine.atom(id).value);
         });
}

VPValue* AsInduction(VPRecipe& recipe, const Cast& cast, AffineAnalysis& affine,
                     const Skeleton& skeleton) {
  if (!NeedsRemoval(recipe, cast, affine)) return nullptr;
  Polynomial base = affine.Of(cast.source);
  const llvm::SmallVector<Stride> strides = TakeStrides(base, recipe, affine);
  auto fits = [&](const Polynomial& part, unsigned zeros) {
    return affine.ChangingTerms(part).IsZero() && IsMultiple(part, zeros);
  };
  if (strides.empty() || !fits(base, cast.cleared) ||
      !llvm::all_of(strides, [&](const Stride& stride) {
        return fits(stride.step, std::max(cast.shift, cast.cleared));
      })) {
    return nullptr;
  }
  PolynomialExpander expander(affine, skeleton);
  VPBuilder guards = skeleton.InGuards().From(recipe);
  VPlan& plan = guards.plan();
  auto extend = [&](const Polynomial& polynomial, bool is_signed) {
    VPValue* narrow = guards.Resize(expander.Invariant(polynomial), plan.IntType(cast.bits), false);
    return guards.Resize(narrow, plan.index_type(), is_signed);
  };
  VPValue* start = extend(base, cast.is_signed);

  const llvm::APInt lowest = cast.is_signed
                                 ? llvm::APInt::getSignedMinValue(cast.bits).sext(kIndexBits)
                                 : llvm::APInt(kIndexBits, 0);
  const llvm::APInt highest = lowest + llvm::APInt::getLowBitsSet(kIndexBits, cast.bits);
  // Each loop uses up some of the room.
  VPValue* below = guards.Sub(start, plan.GetInt(lowest));
  VPValue* above = guards.Sub(plan.GetInt(highest), start);
  VPValue* holds = plan.GetBool(true);
  llvm::SmallVector<VPValue*> steps;
  for (const Stride& stride : strides) {
    VPValue* last = stride.loop == skeleton.loop ? guards.Sub(skeleton.limit(), guards.Index(1))
                                                 : LastIterationOf(*stride.loop, affine, skeleton);
    if (!last) return nullptr;
    VPValue* step = steps.emplace_back(extend(stride.step, true));
    VPValue* falls = guards.Compare(Predicate::kSlt, step, guards.Index(0));
    VPValue* room = guards.Select(falls, below, above);
    VPValue* size = guards.Freeze(guards.Select(falls, guards.Sub(guards.Index(0), step), step));
    VPValue* most =
        guards.Binary(Opcode::kUDiv, room, guards.Combine(Combiner::kUMax, size, guards.Index(1)));
    holds = guards.Binary(Opcode::kAnd, holds, guards.Compare(Predicate::kUle, last, most));
    VPValue* left = guards.Sub(room, guards.Mul(last, size));
    below = guards.Select(falls, left, below);
    above = guards.Select(falls, above, left);
  }
  if (IsZero(holds)) return nullptr;
  skeleton.Require(holds, "the index at " + PositionOf(recipe) + " does not wrap");

  llvm::Type* type = recipe.result()->scalar_type();
  auto finish = [&](VPValue* value) {
    return guards.Resize(guards.Binary(Opcode::kAShr, value, guards.Index(cast.shift)), type, true);
  };
  VPValue* value = finish(start);
  for (const auto [stride, step] : llvm::zip(strides, steps))
    value = VPBuilder::Before(&recipe).Induction(value, finish(step), stride.loop->canonical_iv());
  return value;
}

}  // namespace

PassResult RemoveRedundantInductionCasts(const Skeleton& skeleton, const PassContext& context) {
  constexpr int kMaxGuards = 16;
  // A loop without a count gets one that an index of 32 bits can reach. The scalar loop goes on.
  const bool is_unlimited = !skeleton.HasLimit();
  if (is_unlimited)
    skeleton.loop->iterate()->SetOperand(1, skeleton.plan().GetIndex(int64_t{1} << 30));
  std::optional<AffineAnalysis> affine(std::in_place, *skeleton.loop);
  int removed = 0;
  for (VPRecipe* recipe : AddressRecipes(*skeleton.loop)) {
    const std::optional<Cast> cast = AsCast(*recipe);
    VPValue* induction = cast ? AsInduction(*recipe, *cast, *affine, skeleton) : nullptr;
    if (!induction) continue;
    recipe->ReplaceWith(induction);
    affine.emplace(*skeleton.loop);
    if (++removed == kMaxGuards) break;
  }
  if (is_unlimited && removed == 0)
    skeleton.loop->iterate()->SetOperand(1, skeleton.plan().GetIndex(kNoLimit));
  const bool cleaned = RemoveDeadRecipes(skeleton.plan(), context).changed();
  return PassResult::Changed(removed > 0 || cleaned);
}

}  // namespace vplan
