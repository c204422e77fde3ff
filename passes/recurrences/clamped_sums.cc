#include "passes/recurrences/clamped_sums.h"

#include "vplan/analysis/ranges.h"
#include "vplan/analysis/roles.h"
#include "vplan/ir/pattern.h"
#include "vplan/ir/skeleton.h"

namespace vplan {
namespace {

using llvm::APInt;

// A quarter of the range is left for four terms in each lane, and half of it for the bounds.
constexpr unsigned kSpareBits = 15;
constexpr unsigned kMaxTerms = 4;
static_assert(kMaxTerms * Scan::kMaxLanes <= 1 << (kSpareBits - 2));

// Null stands for a bound that is not there.
struct Element {
  VPValue* term;
  VPValue* low = nullptr;
  VPValue* high = nullptr;
};

class ClampedSum {
 public:
  ClampedSum(const Cycle& cycle, const Skeleton& skeleton)
      : cycle_(cycle),
        skeleton_(skeleton),
        ranges_(skeleton.plan()),
        bits_(cycle.phi().result()->bits()) {}

  bool Match() {
    unsigned terms = 0;
    for (const VPRecipe* recipe : cycle_.recipes()) {
      if (const auto* select = dyn_cast<VPSelectRecipe>(recipe)) {
        if (cycle_.Contains(select->condition()) || !cycle_.Contains(select->if_true()) ||
            !cycle_.Contains(select->if_false()))
          return false;
        // A sum that changes where it is not clamped could drift past the extremes.
        if (!llvm::is_contained(select->operands(), cycle_.phi().result()) ||
            select->result() != cycle_.phi().next())
          return false;
        continue;
      }
      const std::optional<AccumulationStep> step = StepOf(*recipe);
      if (step && step->combiner == Combiner::kAdd && recipe->HasFlags(kNsw)) {
        has_room_ &= IsSmall(step->term) && ++terms <= kMaxTerms;
      } else if (step && (step->combiner == Combiner::kSMax || step->combiner == Combiner::kSMin)) {
        bounds_.push_back(step->term);
        has_room_ &= AsInteger(step->term)
                         ? AsInteger(step->term)->isSignedIntN(bits_ - 2)
                         : IsSmall(step->term) || !skeleton_.loop->Defines(step->term);
      } else {
        return false;
      }
    }
    return !bounds_.empty() && ((has_room_ && terms > 0) || MaySaturate());
  }

  VPValue* Build() {
    VPValue* variable = cycle_.phi().result();
    VPBuilder builder = VPBuilder::Before(cycle_.phi().next()->def());
    llvm::DenseMap<const VPValue*, Element> elements = {{variable, {builder.Int(variable, 0)}}};
    for (const VPRecipe* recipe : cycle_.recipes()) {
      const auto* select = dyn_cast<VPSelectRecipe>(recipe);
      const std::optional<AccumulationStep> step = StepOf(*recipe);
      const Element element = select ? Choose(select->condition(), elements.at(select->if_true()),
                                              elements.at(select->if_false()), builder)
                                     : Then(elements.at(step->chain), *step, builder);
      elements[recipe->result()] = element;
    }
    const Element element = elements.at(cycle_.phi().next());
    RequireRoom(element);

    VPValue* next = builder.Value(Opcode::kAdd, {variable, element.term}, variable->type());
    if (has_room_) next->def()->set_flags(kNsw);
    for (const auto& [bound, id] : {std::pair(element.low, llvm::Intrinsic::smax),
                                    std::pair(element.high, llvm::Intrinsic::smin)}) {
      if (bound)
        next = builder.Value(Opcode::kIntrinsic, {next, bound}, next->type(),
                             {{Attr::kIntrinsic, id}});
    }
    return next;
  }

 private:
  // LLVM makes an unsigned minimum of one whose operands are not negative.
  std::optional<AccumulationStep> StepOf(const VPRecipe& recipe) const {
    std::optional<AccumulationStep> step = MatchStep(recipe, cycle_);
    if (step && step->combiner == Combiner::kUMin && ranges_.FitsUnsigned(step->term, bits_ - 1) &&
        ranges_.FitsUnsigned(step->chain, bits_ - 1))
      step->combiner = Combiner::kSMin;
    return step;
  }

  bool IsSmall(const VPValue* value) const {
    return bits_ > kSpareBits && ranges_.FitsSigned(value, bits_ - kSpareBits);
  }

  bool MaySaturate() const {
    return cycle_.recipes().size() == 2 &&
           vplan::Match(cycle_.phi().next(), SMax(Add(Any(), Any()), kZero));
  }

  VPValue* Extreme(bool is_low) const {
    const APInt size = APInt::getOneBitSet(bits_, bits_ - 2);
    return skeleton_.plan().GetInt(is_low ? -size : size);
  }

  Element Then(Element element, const AccumulationStep& step, VPBuilder& builder) const {
    auto apply = [&](VPValue*& part) {
      if (part)
        part = step.negated ? builder.Sub(part, step.term)
                            : builder.Combine(step.combiner, part, step.term);
    };
    if (step.combiner == Combiner::kAdd) apply(element.term);
    if (step.combiner != Combiner::kSMin) apply(element.low);
    apply(element.high);
    VPValue*& bound = step.combiner == Combiner::kSMax ? element.low : element.high;
    if (step.combiner != Combiner::kAdd && !bound) bound = step.term;
    return element;
  }

  Element Choose(VPValue* condition, const Element& a, const Element& b, VPBuilder& builder) const {
    auto pick = [&](VPValue* x, VPValue* y, bool is_low) {
      return x || y ? builder.Select(condition, x ? x : Extreme(is_low), y ? y : Extreme(is_low))
                    : nullptr;
    };
    return {builder.Select(condition, a.term, b.term), pick(a.low, b.low, true),
            pick(a.high, b.high, false)};
  }

  // `widen` takes a lone constant bound for its identity, and else the extremes.
  void RequireRoom(const Element& element) const {
    VPBuilder guards = skeleton_.InGuards();
    VPValue* initial = skeleton_.InitialValue(cycle_.phi());
    VPValue* lone = element.low && element.high ? nullptr
                    : element.low               ? element.low
                                                : element.high;
    if (lone && AsInteger(lone)) {
      skeleton_.Require(
          guards.Compare(element.low ? Predicate::kSge : Predicate::kSle, initial, lone),
          "a saturating sum starts within its bound");
      return;
    }
    llvm::SmallVector<VPValue*> invariants = {initial};
    llvm::copy_if(bounds_, std::back_inserter(invariants),
                  [&](const VPValue* bound) { return !skeleton_.loop->Defines(bound); });
    const int64_t half = int64_t{1} << (bits_ - 3);
    for (VPValue* value : invariants) {
      skeleton_.Require(guards.Compare(Predicate::kUlt, guards.Add(value, guards.Int(value, half)),
                                       guards.Int(value, 2 * half)),
                        "a clamped sum and its bounds are far from overflow");
    }
  }

  const Cycle& cycle_;
  const Skeleton& skeleton_;
  const Ranges ranges_;
  const unsigned bits_;
  llvm::SmallVector<VPValue*> bounds_;
  bool has_room_ = true;
};

}  // namespace

bool ClampLast(const Cycle& cycle) {
  VPLoopPhiRecipe& phi = cycle.phi();
  const Pattern variable = Exactly(phi.result());
  const std::optional<Skeleton> skeleton = Skeleton::Of(phi.plan());
  if (!skeleton || cycle.recipes().size() != 2) return false;
  const VPRecipe* sum = cycle.recipes()[phi.next()->def()->Is(Opcode::kAdd)];
  VPValue* term = nullptr;
  const bool restarts = Match(phi.next(), AnyOrder(Add(SMax(variable, kZero), Bind(term)))) ||
                        (Match(sum->result(), AnyOrder(Add(variable, Bind(term)))) &&
                         Match(phi.next(), AnyOrder(SMax(Exactly(sum->result()), Exactly(term)))));
  if (!restarts || !sum->HasFlags(kNsw) || cycle.Contains(term) ||
      !cycle.recipes().front()->result()->HasOneUse())
    return false;
  VPValue* zero = phi.plan().GetInt(term->scalar_type(), 0);
  VPLoopPhiRecipe* clamped = skeleton->Carry(
      skeleton->InGuards().Combine(Combiner::kSMax, skeleton->InitialValue(phi), zero));
  clamped->set_origin(phi.origin());
  VPBuilder builder = VPBuilder::Before(phi.next()->def());
  VPValue* next = builder.Binary(Opcode::kAdd, clamped->result(), term, kNsw);
  clamped->SetNext(builder.Combine(Combiner::kSMax, next, zero));
  phi.next()->ReplaceAllUsesWith(next);
  return true;
}

VPValue* BuildClampedSum(const Cycle& cycle) {
  const VPValue* variable = cycle.phi().result();
  const std::optional<Skeleton> skeleton = Skeleton::Of(cycle.phi().plan());
  if (!skeleton || !variable->scalar_type()->isIntegerTy() || variable->bits() < 8 ||
      variable->bits() > kIndexBits)
    return nullptr;
  ClampedSum sum(cycle, *skeleton);
  return sum.Match() ? sum.Build() : nullptr;
}

}  // namespace vplan
