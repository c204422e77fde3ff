#include "passes/recurrences/clamped_sums.h"

#include "passes/recurrences/elements.h"
#include "vplan/analysis/ranges.h"
#include "vplan/analysis/roles.h"
#include "vplan/ir/pattern.h"
#include "vplan/ir/skeleton.h"

namespace vplan {
namespace {

// A quarter of the range is left for four terms in each lane, and half of it for the bounds.
constexpr unsigned kSpareBits = 15;
constexpr unsigned kMaxTerms = 4;
static_assert(kMaxTerms * Scan::kMaxLanes <= 1 << (kSpareBits - 2));

// What the paths to a value of the cycle do on one side. Where some path has a bound there, the
// others get a distant one, which the variable must not drift past.
struct Side {
  bool has_bound = false;
  bool is_open = true;  // Some path has no bound.
  bool drifts = false;  // Such a path may move toward this side.

  Side operator|(const Side& other) const {
    return {has_bound || other.has_bound, is_open || other.is_open, drifts || other.drifts};
  }
  bool IsSafe() const { return !has_bound || !drifts; }
};
constexpr Side kBounded = {.has_bound = true, .is_open = false};

class ClampedSum {
 public:
  ClampedSum(const Cycle& cycle, const Skeleton& skeleton)
      : cycle_(cycle),
        skeleton_(skeleton),
        ranges_(skeleton.plan()),
        bits_(cycle.phi().result()->bits()) {}

  bool Match() {
    unsigned terms = 0;
    llvm::DenseMap<const VPValue*, std::pair<Side, Side>> sides = {{cycle_.phi().result(), {}}};
    auto sides_of = [&](VPValue* value) {
      if (!cycle_.Contains(value)) AddBound(value);
      return sides.lookup_or(value, std::pair(kBounded, kBounded));
    };
    for (const VPRecipe* recipe : cycle_.recipes()) {
      if (const auto* select = dyn_cast<VPSelectRecipe>(recipe)) {
        if (cycle_.Contains(select->condition())) return false;
        const auto a = sides_of(select->if_true());
        const auto b = sides_of(select->if_false());
        sides[recipe->result()] = {a.first | b.first, a.second | b.second};
        continue;
      }
      const std::optional<AccumulationStep> step = StepOf(*recipe);
      if (!step) return false;
      auto [low, high] = sides_of(step->chain);
      if (step->combiner == Combiner::kAdd && recipe->HasFlags(kNsw)) {
        has_room_ &= IsSmall(step->term) && ++terms <= kMaxTerms;
        const llvm::ConstantRange range = ranges_.Of(step->term);
        const bool may_be_negative = range.getSignedMin().isNegative();
        const bool may_be_positive = range.getSignedMax().isStrictlyPositive();
        low.drifts |= low.is_open && (step->negated ? may_be_positive : may_be_negative);
        high.drifts |= high.is_open && (step->negated ? may_be_negative : may_be_positive);
      } else if (step->combiner == Combiner::kSMax || step->combiner == Combiner::kSMin) {
        AddBound(step->term);
        (step->combiner == Combiner::kSMax ? low : high) = kBounded;
      } else {
        return false;
      }
      sides[recipe->result()] = {low, high};
    }
    const auto [low, high] = sides_of(cycle_.phi().next());
    return !bounds_.empty() && low.IsSafe() && high.IsSafe() &&
           ((has_room_ && terms > 0) || MaySaturate());
  }

  VPValue* Build() {
    VPValue* variable = cycle_.phi().result();
    const Clamps family(skeleton_.plan(), variable->scalar_type(), {});
    const Element parts = BuildElement(
        cycle_, family, [&](const VPRecipe& recipe, ElementOf element_of, VPBuilder& builder) {
          const AccumulationStep step = *StepOf(recipe);
          Element then = family.Identity();
          const unsigned part = step.combiner == Combiner::kSMin  ? 0
                                : step.combiner == Combiner::kAdd ? 1
                                                                  : 2;
          then[part] = BuildTerm(recipe, step, 0, builder);
          return family.Compose(element_of(step.chain), then, builder);
        });
    VPValue* high = parts[0];
    VPValue* low = parts[2];
    RequireRoom(low, high);

    VPBuilder builder = VPBuilder::Before(cycle_.phi().next()->def());
    VPValue* next = builder.Value(Opcode::kAdd, {variable, parts[1]}, variable->type());
    if (has_room_) next->def()->set_flags(kNsw);
    for (const auto& [bound, id] :
         {std::pair(low, llvm::Intrinsic::smax), std::pair(high, llvm::Intrinsic::smin)}) {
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

  void AddBound(VPValue* bound) {
    bounds_.push_back(bound);
    has_room_ &= AsInteger(bound) ? AsInteger(bound)->isSignedIntN(bits_ - 2)
                                  : IsSmall(bound) || !skeleton_.loop->Defines(bound);
  }

  bool MaySaturate() const {
    return cycle_.recipes().size() == 2 &&
           vplan::Match(cycle_.phi().next(), SMax(Add(Any(), Any()), kZero));
  }

  // `widen` takes a lone constant bound for its identity, and else the extremes.
  void RequireRoom(VPValue* low, VPValue* high) const {
    VPBuilder guards = skeleton_.InGuards();
    VPValue* initial = skeleton_.InitialValue(cycle_.phi());
    VPValue* lone = !high ? low : !low ? high : nullptr;
    if (lone && AsInteger(lone)) {
      skeleton_.Require(guards.Compare(low ? Predicate::kSge : Predicate::kSle, initial, lone),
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
