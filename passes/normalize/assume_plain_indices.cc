#include "passes/normalize/assume_plain_indices.h"

#include "llvm/IR/IntrinsicInst.h"
#include "passes/cleanup/simplify.h"
#include "passes/normalize/find_inductions.h"
#include "passes/support/first_iteration.h"
#include "passes/support/polynomial_expander.h"
#include "passes/support/rewriting.h"
#include "vplan/analysis/rings.h"
#include "vplan/analysis/spine.h"
#include "vplan/ir/combiner.h"
#include "vplan/ir/pattern.h"

namespace vplan {
namespace {

using llvm::CmpInst;

// A constant up to this size is where an array starts, and a larger one where it ends.
constexpr int64_t kNearZero = 16;

class IndexAssumer {
 public:
  explicit IndexAssumer(const Skeleton& skeleton)
      : skeleton_(skeleton), loop_(*skeleton.loop), affine_(loop_), expander_(affine_, skeleton) {}

  bool Run() {
    const llvm::DenseSet<const VPRecipe*> addressing = SteeringRecipes(loop_, /*exits_too=*/false);
    bool changed = false;
    for (VPRecipe* recipe : RecipesIn(loop_)) {
      if (!addressing.contains(recipe) || !recipe->Has(kElementwise) || !OnSpine(*recipe, loop_))
        continue;
      VPValue* plain = recipe->Is(Opcode::kSelect)      ? Choose(*cast<VPSelectRecipe>(recipe))
                       : recipe->Is(Opcode::kIntrinsic) ? Unclamp(*recipe)
                                                        : Unwrap(*recipe);
      if (!plain) continue;
      recipe->result()->ReplaceAllUsesWith(plain);
      changed = true;
    }
    return changed;
  }

 private:
  std::optional<AffineForm> AsCounter(VPValue* value) {
    if (!value->scalar_type()->isIntegerTy() || value->bits() > kIndexBits) return std::nullopt;
    const std::optional<AffineForm> form = affine_.AsAffine(affine_.Of(value));
    const bool counts = form && form->stride.AsConstant().value_or(0) != 0 &&
                        affine_.ChangingTerms(form->base).IsZero();
    return counts ? form : std::nullopt;
  }

  // `k = wrap(k + 1)`
  static bool StepsPhi(const VPValue* value, const VPRecipe& wrap) {
    VPValue* before = nullptr;
    const llvm::APInt* step = nullptr;
    const auto* phi =
        Match(value, Add(Bind(before), Bind(step))) ? DefinedBy<VPLoopPhiRecipe>(before) : nullptr;
    return phi && phi->next() == wrap.result();
  }

  // The operand of `pair` that counts, if the other stands still.
  std::optional<unsigned> CountingSide(const VPRecipe& pair, const VPRecipe& user) {
    for (const unsigned side : {0, 1}) {
      VPValue* value = pair.operand(side);
      if (!loop_.Defines(pair.operand(1 - side)) && (StepsPhi(value, user) || AsCounter(value)))
        return side;
    }
    return std::nullopt;
  }

  static void ExitIf(VPValue* condition, VPBuilder& builder) {
    builder.Create(Opcode::kExitIf, builder.Freeze(condition));
  }

  VPValue* Unclamp(VPRecipe& clamp) {
    const auto id = clamp.Get<llvm::Intrinsic::ID>(Attr::kIntrinsic);
    if (id == llvm::Intrinsic::usub_sat && CountingSide(clamp, clamp) == 0) {
      VPBuilder builder = VPBuilder::Before(&clamp);
      ExitIf(builder.Compare(Predicate::kUlt, clamp.operand(0), clamp.operand(1)), builder);
      return builder.Sub(clamp.operand(0), clamp.operand(1));
    }
    const std::optional<Combiner> combiner = CombinerOf(clamp);
    const bool clamps = combiner && *combiner >= Combiner::kSMin && *combiner <= Combiner::kUMax;
    const std::optional<unsigned> side = clamps ? CountingSide(clamp, clamp) : std::nullopt;
    if (!side) return nullptr;
    VPBuilder builder = VPBuilder::Before(&clamp);
    const auto beats = static_cast<Predicate>(llvm::MinMaxIntrinsic::getPredicate(id));
    ExitIf(builder.Compare(beats, clamp.operand(1 - *side), clamp.operand(*side)), builder);
    return clamp.operand(*side);
  }

  VPValue* Choose(VPSelectRecipe& select) {
    if (const llvm::APInt* known = AsInteger(select.condition()))
      return known->isOne() ? select.if_true() : select.if_false();
    VPRecipe* compare = DefinedBy(select.condition(), Opcode::kICmp);
    const std::optional<unsigned> side = compare ? CountingSide(*compare, select) : std::nullopt;
    if (!side) return nullptr;
    auto predicate = compare->Get<CmpInst::Predicate>(Attr::kPredicate);
    if (*side == 1) predicate = CmpInst::getSwappedPredicate(predicate);
    const llvm::APInt* bound = AsInteger(compare->operand(1 - *side));
    const bool is_above = llvm::ICmpInst::isGT(predicate) || llvm::ICmpInst::isGE(predicate);
    const bool holds = CmpInst::isEquality(predicate)
                           ? predicate == CmpInst::ICMP_NE
                           : is_above == (bound && bound->abs().ule(kNearZero));
    ExitUnless(compare->result(), holds, loop_);
    return holds ? select.if_true() : select.if_false();
  }

  VPValue* Unwrap(VPRecipe& wrap) {
    const bool is_mask = wrap.Is(Opcode::kAnd);
    if (!is_mask && !wrap.Is(Opcode::kURem) && !wrap.Is(Opcode::kSRem)) return nullptr;
    const std::optional<unsigned> side = CountingSide(wrap, wrap);
    if (!side || (!is_mask && *side != 0)) return nullptr;
    VPValue* counter = wrap.operand(*side);
    VPValue* size = wrap.operand(1 - *side);
    if (AsInteger(size) && !IsRingSize(*AsInteger(size), is_mask)) {
      return nullptr;
    }

    VPBuilder guards = skeleton_.InGuards().From(wrap);
    VPValue* zero = guards.Int(size, 0);
    size = guards.Freeze(size);
    if (is_mask) {
      VPValue* mask = std::exchange(size, guards.Add(size, guards.Int(size, 1)));
      skeleton_.Require(
          guards.Compare(Predicate::kEq, guards.Binary(Opcode::kAnd, mask, size), zero),
          "the ring at " + PositionOf(wrap) + " has a power of two for its size");
    } else if (wrap.Is(Opcode::kSRem)) {
      skeleton_.Require(guards.Compare(Predicate::kSgt, size, zero),
                        "the ring at " + PositionOf(wrap) + " has a positive size");
    }

    VPBuilder builder = VPBuilder::Before(&wrap);
    VPValue* index = counter;
    if (!StepsPhi(counter, wrap)) {
      const AffineForm form = *AsCounter(counter);
      VPValue* first =
          guards.Freeze(guards.Resize(expander_.Invariant(form.base), size->scalar_type(), false));
      VPValue* place =
          is_mask ? guards.Binary(Opcode::kAnd, first, guards.Sub(size, guards.Int(size, 1)))
                  : guards.Binary(Opcode::kURem, first,
                                  guards.Combine(Combiner::kUMax, size, guards.Int(size, 1)));
      index = builder.Induction(place, guards.Int(size, *form.stride.AsConstant()),
                                loop_.canonical_iv());
      // Only a power of two divides the range of the counter itself.
      if (wrap.Is(Opcode::kSRem)) ExitIf(builder.Compare(Predicate::kSlt, counter, zero), builder);
      if (wrap.Is(Opcode::kURem)) {
        const bool falls = AsInteger(index->def()->operand(1))->isNegative();
        ExitIf(builder.Compare(falls ? Predicate::kUgt : Predicate::kUlt, counter, first), builder);
      }
    }
    ExitIf(builder.Compare(Predicate::kUge, index, size), builder);
    return index;
  }

  const Skeleton& skeleton_;
  VPRegionBlock& loop_;
  AffineAnalysis affine_;
  PolynomialExpander expander_;
};

}  // namespace

PassResult AssumePlainIndices(const Skeleton& skeleton, const PassContext& context) {
  if (!skeleton.loop->loop().resumes || !IndexAssumer(skeleton).Run())
    return PassResult::Unchanged();
  (void)Simplify(skeleton.plan(), context);
  (void)FindInductions(skeleton, context);
  return PassResult::Changed();
}

}  // namespace vplan
