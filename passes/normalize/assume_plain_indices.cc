#include "passes/normalize/assume_plain_indices.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/IntrinsicInst.h"
#include "passes/cleanup/simplify.h"
#include "passes/normalize/find_inductions.h"
#include "passes/support/child_counts.h"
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
// Limits that keep the sweep of a few child loops well within 32 bits.
constexpr int64_t kMaxChildStep = 256;
constexpr int64_t kMaxChildTrips = 1 << 16;

class IndexAssumer {
 public:
  explicit IndexAssumer(const Skeleton& skeleton)
      : skeleton_(skeleton), loop_(*skeleton.loop), affine_(loop_), expander_(affine_, skeleton) {}

  bool Run() {
    const llvm::DenseSet<const VPRecipe*> addressing = SteeringRecipes(loop_, /*exits_too=*/false);
    bool changed = false;
    for (VPRecipe* recipe : RecipesIn(loop_)) {
      if (!addressing.contains(recipe) || !recipe->Has(kElementwise)) continue;
      VPValue* plain = recipe->Is(Opcode::kSelect)      ? Choose(*cast<VPSelectRecipe>(recipe))
                       : recipe->Is(Opcode::kIntrinsic) ? Unclamp(*recipe)
                                                        : Unwrap(*recipe);
      if (!plain) continue;
      recipe->result()->ReplaceAllUsesWith(plain);
      changed = true;
    }
    return OpenWindows() || changed;
  }

 private:
  // A filter may also skip the taps that lie past a border.
  bool OpenWindows() {
    llvm::SetVector<VPRecipe*> tests;
    auto add = [&](VPValue* mask) {
      if (mask && mask->def() && ChildAround(*mask->def(), loop_)) tests.insert(mask->def());
    };
    for (VPRecipe* recipe : RecipesIn(loop_)) {
      if (recipe->Is(Opcode::kLoad)) add(recipe->mask());
    }
    bool changed = false;
    for (size_t i = 0; i < tests.size(); ++i) {
      VPRecipe& test = *tests[i];
      if (test.Is(Opcode::kICmp)) {
        const std::optional<bool> holds = Decide(test, test);
        if (holds) test.result()->ReplaceAllUsesWith(skeleton_.plan().GetBool(*holds));
        changed |= holds.has_value();
      } else if (test.Has(kElementwise)) {
        for (VPValue* operand : test.operands()) {
          if (operand->bits() == 1) add(operand);
        }
      }
    }
    return changed;
  }

  // A value that moves by a constant in the vector loop, and perhaps in its children.
  struct Counter {
    Polynomial first;
    int64_t step;
    llvm::SmallVector<Stride> children;
  };

  std::optional<Counter> AsCounter(VPValue* value, const VPRecipe& user) {
    if (!value->scalar_type()->isIntegerTy() || value->bits() > kIndexBits) return std::nullopt;
    Polynomial first = affine_.Of(value);
    llvm::SmallVector<Stride> strides = TakeStrides(first, user, affine_);
    if (strides.empty() || strides.back().loop != &loop_ || !affine_.ChangingTerms(first).IsZero())
      return std::nullopt;
    const std::optional<int64_t> step = strides.pop_back_val().step.AsConstant();
    auto is_short = [&](const Stride& stride) {
      const std::optional<int64_t> size = stride.step.AsConstant();
      return size && *size >= -kMaxChildStep && *size <= kMaxChildStep && value->bits() >= 32;
    };
    if (!step || !llvm::all_of(strides, is_short)) return std::nullopt;
    return Counter{first, *step, strides};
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
      if (!loop_.Defines(pair.operand(1 - side)) &&
          ((StepsPhi(value, user) && OnSpine(user, loop_)) || AsCounter(value, user)))
        return side;
    }
    return std::nullopt;
  }

  static void ExitIf(VPValue* condition, VPBuilder& builder) {
    builder.Create(Opcode::kExitIf, builder.Freeze(condition));
  }

  // Leaves before an iteration in which `user` would see `value` fail `test` against `bound`. In a
  // child loop, the end of its sweep decides that. Returns whether it can.
  bool Assume(CmpInst::Predicate test, VPValue* value, VPValue* bound, VPRecipe& user) {
    const auto fails = static_cast<Predicate>(CmpInst::getInversePredicate(test));
    if (OnSpine(user, loop_)) {
      VPBuilder builder = VPBuilder::Before(&user);
      ExitIf(builder.Compare(fails, value, bound), builder);
      return true;
    }
    if (CmpInst::isEquality(test)) return false;
    const Counter counter = *AsCounter(value, user);
    VPBuilder guards = skeleton_.InGuards().From(user);
    llvm::Type* type = value->scalar_type();
    VPValue* lowest = guards.Freeze(guards.Resize(expander_.Invariant(counter.first), type, false));
    VPValue* sweep = guards.Int(value, 0);
    for (const Stride& child : counter.children) {
      VPValue* last = LastIterationOf(*child.loop, affine_, skeleton_);
      if (!last) return false;
      last = guards.Freeze(last);
      skeleton_.Require(guards.Compare(Predicate::kUlt, last, guards.Index(kMaxChildTrips)),
                        "the window at " + PositionOf(user) + " is not very long");
      const int64_t step = *child.step.AsConstant();
      VPValue* way =
          guards.Mul(guards.Resize(last, type, false), guards.Int(value, std::abs(step)));
      sweep = guards.Add(sweep, way);
      if (step < 0) lowest = guards.Sub(lowest, way);
    }
    VPBuilder top = VPBuilder::After(loop_.iterate()).From(user);
    auto moving = [&](VPValue* start) {
      return top.Induction(start, guards.Int(value, counter.step), loop_.canonical_iv());
    };
    const bool is_signed = CmpInst::isSigned(test);
    VPValue* most =
        skeleton_.plan().GetInt(is_signed ? llvm::APInt::getSignedMaxValue(value->bits())
                                          : llvm::APInt::getMaxValue(value->bits()));
    const Predicate exceeds = is_signed ? Predicate::kSgt : Predicate::kUgt;
    ExitIf(top.Compare(exceeds, moving(lowest), guards.Sub(most, sweep)), top);
    VPValue* end = IsAbove(test) ? lowest : guards.Add(lowest, sweep);
    ExitIf(top.Compare(fails, moving(end), bound), top);
    return true;
  }

  static bool IsAbove(CmpInst::Predicate test) {
    return llvm::ICmpInst::isGT(test) || llvm::ICmpInst::isGE(test);
  }

  VPValue* Unclamp(VPRecipe& clamp) {
    const auto id = clamp.Get<llvm::Intrinsic::ID>(Attr::kIntrinsic);
    if (id == llvm::Intrinsic::usub_sat && CountingSide(clamp, clamp) == 0) {
      return Assume(CmpInst::ICMP_UGE, clamp.operand(0), clamp.operand(1), clamp)
                 ? VPBuilder::Before(&clamp).Sub(clamp.operand(0), clamp.operand(1))
                 : nullptr;
    }
    if (id == llvm::Intrinsic::abs && !OnSpine(clamp, loop_) &&
        AsCounter(clamp.operand(0), clamp)) {
      VPValue* counter = clamp.operand(0);
      VPValue* zero = VPBuilder::Before(&clamp).Int(counter, 0);
      return Assume(CmpInst::ICMP_SGE, counter, zero, clamp) ? counter : nullptr;
    }
    const std::optional<Combiner> combiner = CombinerOf(clamp);
    const bool clamps = combiner && *combiner >= Combiner::kSMin && *combiner <= Combiner::kUMax;
    const std::optional<unsigned> side = clamps ? CountingSide(clamp, clamp) : std::nullopt;
    if (!side) return nullptr;
    const auto wins = CmpInst::getNonStrictPredicate(llvm::MinMaxIntrinsic::getPredicate(id));
    VPValue* counter = clamp.operand(*side);
    return Assume(wins, counter, clamp.operand(1 - *side), clamp) ? counter : nullptr;
  }

  // Takes a test against a border to have the result that it has in the interior, and gives that.
  std::optional<bool> Decide(VPRecipe& compare, VPRecipe& user) {
    const std::optional<unsigned> side = CountingSide(compare, user);
    if (!side) return std::nullopt;
    auto predicate = compare.Get<CmpInst::Predicate>(Attr::kPredicate);
    if (*side == 1) predicate = CmpInst::getSwappedPredicate(predicate);
    const llvm::APInt* bound = AsInteger(compare.operand(1 - *side));
    const bool holds = CmpInst::isEquality(predicate)
                           ? predicate == CmpInst::ICMP_NE
                           : IsAbove(predicate) == (bound && bound->abs().ule(kNearZero));
    if (OnSpine(user, loop_)) {
      ExitUnless(compare.result(), holds, loop_);
    } else if (!Assume(holds ? predicate : CmpInst::getInversePredicate(predicate),
                       compare.operand(*side), compare.operand(1 - *side), user)) {
      return std::nullopt;
    }
    return holds;
  }

  VPValue* Choose(VPSelectRecipe& select) {
    if (const llvm::APInt* known = AsInteger(select.condition()))
      return known->isOne() ? select.if_true() : select.if_false();
    VPRecipe* compare = DefinedBy(select.condition(), Opcode::kICmp);
    const std::optional<bool> holds = compare ? Decide(*compare, select) : std::nullopt;
    if (!holds) return nullptr;
    return *holds ? select.if_true() : select.if_false();
  }

  VPValue* Unwrap(VPRecipe& wrap) {
    const bool is_mask = wrap.Is(Opcode::kAnd);
    if (!is_mask && !wrap.Is(Opcode::kURem) && !wrap.Is(Opcode::kSRem)) return nullptr;
    const std::optional<unsigned> side = CountingSide(wrap, wrap);
    if (!side || (!is_mask && *side != 0) || !OnSpine(wrap, loop_)) return nullptr;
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
      const Counter form = *AsCounter(counter, wrap);
      VPValue* first =
          guards.Freeze(guards.Resize(expander_.Invariant(form.first), size->scalar_type(), false));
      VPValue* place =
          is_mask ? guards.Binary(Opcode::kAnd, first, guards.Sub(size, guards.Int(size, 1)))
                  : guards.Binary(Opcode::kURem, first,
                                  guards.Combine(Combiner::kUMax, size, guards.Int(size, 1)));
      index = builder.Induction(place, guards.Int(size, form.step), loop_.canonical_iv());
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
