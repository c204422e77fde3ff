#include "passes/exits/count_exits.h"

#include "llvm/IR/InstrTypes.h"
#include "passes/cleanup/remove_dead_recipes.h"
#include "passes/support/polynomial_expander.h"
#include "vplan/analysis/dependences.h"
#include "vplan/analysis/masks.h"

namespace vplan {
namespace {

using llvm::CmpInst;

constexpr unsigned kMaxStepBits = 24;
constexpr size_t kMaxSelects = 16;

// An integer or a pointer that moves by a constant.
struct Counter {
  VPValue* start;  // In the entry block, as an integer.
  int64_t step;
  bool may_pause = false;  // In some iterations it moves less, or not at all.
};

Condition LeavingCondition(const VPRecipe& exit) {
  const VPRecipe* freeze = DefinedBy(exit.operand(0), Opcode::kFreeze);
  return Condition::Of((freeze ? *freeze : exit).operand(0));
}

class ExitCounter {
 public:
  explicit ExitCounter(const Skeleton& skeleton)
      : skeleton_(skeleton),
        plan_(skeleton.plan()),
        affine_(*skeleton.loop),
        expander_(affine_, skeleton),
        entry_(VPBuilder::AtEnd(plan_.entry())) {}

  // A number of iterations that do not take `exit`, built in the entry block. Null if unknown.
  VPValue* Count(const VPRecipe& exit) {
    entry_.From(exit);
    llvm::SmallVector<Condition> needed;
    LeavingCondition(exit).CollectImplied(needed);
    for (const Condition& leaves : needed) {
      const VPRecipe* compare = DefinedBy(leaves.value, Opcode::kICmp);
      if (!compare || compare->operand(0)->bits() > kIndexBits) continue;
      before_wrap_ = nullptr;
      const std::optional<Counter> a = CounterOf(compare->operand(0));
      const std::optional<Counter> b = CounterOf(compare->operand(1));
      // `i > 5 && s[i] == 0` is best left a search.
      if (!a || !b || (&leaves != needed.begin() && !a->may_pause && !b->may_pause)) continue;
      const auto predicate = compare->Get<CmpInst::Predicate>(Attr::kPredicate);
      VPValue* count =
          CountWhile(leaves.holds_if ? CmpInst::getInversePredicate(predicate) : predicate, *a, *b);
      if (count) return before_wrap_ ? entry_.Combine(Combiner::kUMin, count, before_wrap_) : count;
    }
    return nullptr;
  }

 private:
  VPValue* Steps(VPValue* distance, int64_t step) {
    return entry_.Binary(Opcode::kUDiv, entry_.Resize(distance, plan_.index_type(), false),
                         entry_.Index(std::abs(step)));
  }

  // The steps that a counter can take before it wraps.
  VPValue* Room(const Counter& counter, bool is_signed) {
    const unsigned bits = counter.start->bits();
    VPValue* below = entry_.Sub(
        counter.start,
        plan_.GetInt(is_signed ? llvm::APInt::getSignedMinValue(bits) : llvm::APInt(bits, 0)));
    return Steps(counter.step < 0 ? below : entry_.Sub(entry_.Int(below, -1), below), counter.step);
  }

  VPValue* CountWhile(CmpInst::Predicate stays, Counter low, Counter high) {
    if (low.step == high.step || stays == CmpInst::ICMP_EQ ||
        ((low.may_pause || high.may_pause) && low.step != 0 && high.step != 0)) {
      return nullptr;
    }
    if (stays == CmpInst::ICMP_NE) {
      if (low.step < high.step) std::swap(low, high);
      return Steps(entry_.Sub(high.start, low.start), low.step - high.step);
    }
    const bool is_signed = CmpInst::isSigned(stays);
    if (CmpInst::getStrictPredicate(stays) != (is_signed ? CmpInst::ICMP_SLT : CmpInst::ICMP_ULT)) {
      std::swap(low, high);
      stays = CmpInst::getSwappedPredicate(stays);
    }
    if (low.step >= 0 && high.step <= 0) {
      // While the gap lasts, both lie between their starts, so neither wraps.
      VPValue* to =
          entry_.Combine(is_signed ? Combiner::kSMax : Combiner::kUMax, low.start, high.start);
      return Steps(entry_.Sub(to, low.start), low.step - high.step);
    }
    if (low.step != 0 && high.step != 0) return nullptr;
    // The gap grows.
    return entry_.Select(
        entry_.Compare(static_cast<Predicate>(stays), low.start, high.start),
        entry_.Combine(Combiner::kUMin, Room(low.step != 0 ? low : high, is_signed),
                       entry_.Index(kMaxOffset)),
        entry_.Index(0));
  }

  VPValue* InEntry(const Polynomial& polynomial) {
    auto comes_late = [&](unsigned id) { return !skeleton_.MoveToEntry(affine_.atom(id).value); };
    return polynomial.TermsWith(comes_late).IsZero() ? expander_.Integer(polynomial, entry_)
                                                     : nullptr;
  }

  std::optional<Counter> CounterOf(VPValue* value, bool looks_through_casts = true) {
    const Polynomial whole = affine_.Of(value);
    Counter counter{InEntry(whole - affine_.ChangingTerms(whole)), 0};
    const std::vector<unsigned> atoms = affine_.ChangingAtoms(whole);
    if (!counter.start || atoms.size() > 1) return std::nullopt;
    if (!atoms.empty()) {
      const std::optional<Counter> part =
          CounterOf(affine_.atom(atoms.front()), value->bits(), looks_through_casts);
      const std::optional<int64_t> factor = whole.CoefficientOf(atoms.front()).AsConstant();
      if (!part || !factor) return std::nullopt;
      counter = {entry_.Add(counter.start, entry_.Mul(part->start, entry_.Index(*factor))),
                 llvm::SignExtend64(static_cast<uint64_t>(part->step) * *factor, value->bits()),
                 part->may_pause};
      if (!llvm::isIntN(kMaxStepBits, counter.step) ||
          (part->may_pause && !llvm::isIntN(kMaxStepBits, *factor)))
        return std::nullopt;
    }
    counter.start =
        entry_.Freeze(entry_.Resize(counter.start, plan_.IntType(value->bits()), false));
    return counter;
  }

  // As an i64, of which `bits` matter.
  std::optional<Counter> CounterOf(const Atom atom, unsigned bits, bool looks_through_casts) {
    if (atom.value == skeleton_.loop->canonical_iv()) return Counter{entry_.Index(0), 1};
    std::optional<Counter> narrow;
    if (const auto* phi = DefinedBy<VPLoopPhiRecipe>(atom.value)) {
      if (&phi->loop() == skeleton_.loop) narrow = PausingCounterOf(*phi);
    } else if (looks_through_casts && atom.value->bits() < bits) {
      narrow = CounterOf(atom.value, /*looks_through_casts=*/false);
    }
    if (!narrow) return std::nullopt;
    const bool is_signed = atom.extension == Extension::kSigned;
    if (atom.value->bits() < bits && narrow->step != 0) {
      VPValue* room = Room(*narrow, is_signed);
      before_wrap_ = before_wrap_ ? entry_.Combine(Combiner::kUMin, before_wrap_, room) : room;
    }
    narrow->start = entry_.Resize(narrow->start, plan_.index_type(), is_signed);
    return narrow;
  }

  // A phi that each iteration raises by a constant, or leaves as it is.
  std::optional<Counter> PausingCounterOf(const VPLoopPhiRecipe& phi) {
    const Polynomial self = affine_.Of(phi.result());
    int64_t largest = 0;
    llvm::SmallVector<VPValue*> ways = {phi.next()};
    for (size_t i = 0; i < ways.size(); ++i) {
      if (const auto* select = DefinedBy<VPSelectRecipe>(ways[i]); select && i < kMaxSelects) {
        ways.append({select->if_true(), select->if_false()});
        continue;
      }
      const Polynomial step = affine_.Of(ways[i]) - self;
      // `k += keep`
      const std::vector<unsigned> atoms = affine_.ChangingAtoms(step);
      const bool adds_flag = atoms.size() == 1 && step.terms().size() == 1 &&
                             affine_.atom(atoms.front()).value->bits() == 1 &&
                             affine_.atom(atoms.front()).extension == Extension::kUnsigned;
      const std::optional<int64_t> most =
          (adds_flag ? step.CoefficientOf(atoms.front()) : step).AsConstant();
      if (!most || !llvm::isUIntN(std::min(kMaxStepBits, phi.result()->bits()) - 1, *most))
        return std::nullopt;
      largest = std::max(largest, *most);
    }
    VPValue* start = InEntry(affine_.Of(skeleton_.InitialValue(phi)));
    if (!start) return std::nullopt;
    return Counter{entry_.Freeze(entry_.Resize(start, plan_.IntType(phi.result()->bits()), false)),
                   largest, true};
  }

  const Skeleton& skeleton_;
  VPlan& plan_;
  AffineAnalysis affine_;
  PolynomialExpander expander_;
  VPBuilder entry_;
  VPValue* before_wrap_ = nullptr;  // The iterations in which the extended counters are exact.
};

// `for (i = first; i < n; i += step)`
bool AssumeUnitStep(const Skeleton& skeleton, const VPRecipe& exit) {
  const VPRecipe* compare = DefinedBy(LeavingCondition(exit).value, Opcode::kICmp);
  if (!compare || skeleton.plan().info().hints.optimize_size) return false;
  AffineAnalysis affine(*skeleton.loop);
  for (VPValue* side : compare->operands()) {
    const std::optional<AffineForm> form = affine.AsAffine(affine.Of(side));
    if (!form || form->stride.terms().size() != 1 ||
        form->stride.terms().begin()->first.size() != 1)
      continue;
    const unsigned symbol = form->stride.terms().begin()->first.front();
    VPValue* step = affine.atom(symbol).value;
    // A pointer that moves by a number of bytes walks down a column.
    if (side->scalar_type()->isPointerTy() || step->scalar_type()->isPointerTy() ||
        step->bits() == 1 || form->stride.CoefficientOf(symbol).AsConstant() != 1) {
      continue;
    }
    VPBuilder guards = skeleton.InGuards();
    skeleton.Require(guards.Compare(Predicate::kEq, step, guards.Int(step, 1)),
                     "the counter at " + PositionOf(*compare) + " steps by 1",
                     tuning::kGuessedStep);
    AssumeValue(symbol, 1, affine, *skeleton.loop);
    return true;
  }
  return false;
}

}  // namespace

PassResult CountExits(const Skeleton& skeleton, const PassContext& context) {
  if (!skeleton.HasEarlyExit()) return PassResult::Unchanged();
  llvm::SmallVector<VPRecipe*> exits;
  for (VPRecipe* recipe : RecipesIn(*skeleton.loop)) {
    if (recipe->Is(Opcode::kExitIf)) exits.push_back(recipe);
  }
  bool changed = !skeleton.HasLimit() && llvm::any_of(exits, [&](const VPRecipe* exit) {
    return AssumeUnitStep(skeleton, *exit);
  });
  ExitCounter counter(skeleton);
  for (VPRecipe* exit : exits) {
    VPValue* count = counter.Count(*exit);
    if (!count) continue;
    skeleton.LowerLimit(count);
    exit->Erase();
    changed = true;
  }
  (void)RemoveDeadRecipes(skeleton.plan(), context);
  return PassResult::Changed(changed);
}

}  // namespace vplan
