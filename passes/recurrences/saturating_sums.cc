#include "passes/recurrences/saturating_sums.h"

#include "llvm/IR/Intrinsics.h"
#include "passes/support/rewriting.h"
#include "vplan/analysis/ranges.h"
#include "vplan/ir/combiner.h"
#include "vplan/ir/skeleton.h"

namespace vplan {
namespace {

using llvm::APInt;

struct Bound {
  Combiner clamp;
  VPValue* value;

  bool is_upper() const { return clamp == Combiner::kUMin || clamp == Combiner::kSMin; }
  bool is_signed() const { return clamp == Combiner::kSMin || clamp == Combiner::kSMax; }
  bool operator==(const Bound&) const = default;
};

// The bound at which a saturating intrinsic sticks, if its term is not negative.
std::optional<Bound> BuiltInBound(const VPRecipe& recipe) {
  VPlan& plan = recipe.plan();
  const unsigned bits = recipe.result()->bits();
  switch (recipe.Get(Attr::kIntrinsic)) {
    case llvm::Intrinsic::uadd_sat:
      return Bound{Combiner::kUMin, plan.GetInt(APInt::getMaxValue(bits))};
    case llvm::Intrinsic::usub_sat:
      return Bound{Combiner::kUMax, plan.GetInt(APInt::getZero(bits))};
    case llvm::Intrinsic::sadd_sat:
      return Bound{Combiner::kSMin, plan.GetInt(APInt::getSignedMaxValue(bits))};
    case llvm::Intrinsic::ssub_sat:
      return Bound{Combiner::kSMax, plan.GetInt(APInt::getSignedMinValue(bits))};
    default:
      return std::nullopt;
  }
}

std::optional<Bound> ClampOf(const VPRecipe& recipe, const Cycle& cycle) {
  const std::optional<Combiner> combiner = CombinerOf(recipe);
  if (!combiner || *combiner < Combiner::kSMin || *combiner > Combiner::kUMax) return std::nullopt;
  return Bound{*combiner, recipe.operand(cycle.Contains(recipe.operand(0)))};
}

class SaturatingSum {
 public:
  SaturatingSum(const Cycle& cycle, const Skeleton& skeleton, const Bound& bound)
      : cycle_(cycle), skeleton_(skeleton), bound_(bound), ranges_(cycle.phi().plan()) {}

  bool Match() {
    for (const VPRecipe* recipe : cycle_.recipes()) {
      if (!MatchRecipe(*recipe)) return false;
    }
    constexpr unsigned kMaxTermBits = 34;
    return !beyond_.contains(cycle_.phi().next()) && !terms_.empty() && TermBits() <= kMaxTermBits;
  }

  void Rewrite() {
    VPLoopPhiRecipe& phi = cycle_.phi();
    VPlan& plan = phi.plan();
    VPBuilder guards = skeleton_.InGuards();
    VPValue* initial = skeleton_.InitialValue(phi);
    skeleton_.Require(guards.Compare(Predicate::kEq,
                                     guards.Combine(bound_.clamp, initial, bound_.value), initial),
                      "a saturating sum starts within its bound");
    const uint64_t trips = skeleton_.loop->loop().max_trips;
    const unsigned needed = TermBits() + (trips ? llvm::bit_width(trips) : kIndexBits);
    if (needed > kIndexBits) {
      skeleton_.Require(guards.Compare(Predicate::kUle, skeleton_.limit(),
                                       guards.Index(~uint64_t{0} >> TermBits())),
                        "the terms of a saturating sum add up in 64 bits");
    }

    VPValue* zero =
        plan.GetInt(plan.IntType(needed <= 32 && initial->bits() <= 32 ? 32 : kIndexBits), 0);
    llvm::DenseMap<const VPValue*, VPValue*> moved = {{phi.result(), zero}};
    for (VPRecipe* recipe : cycle_.recipes()) {
      VPBuilder builder = VPBuilder::Before(recipe);
      VPValue* distance = nullptr;
      if (const auto* select = dyn_cast<VPSelectRecipe>(recipe)) {
        distance = builder.Select(select->condition(), moved.at(select->if_true()),
                                  moved.at(select->if_false()));
      } else {
        distance = moved.at(recipe->operand(!cycle_.Contains(recipe->operand(0))));
      }
      if (const auto found = terms_.find(recipe); found != terms_.end()) {
        const auto [value, negated] = found->second;
        VPValue* size = negated ? builder.Sub(builder.Int(value, 0), value) : value;
        distance = builder.Add(distance, builder.Resize(size, zero->scalar_type(), false));
      }
      moved[recipe->result()] = distance;
    }
    VPLoopPhiRecipe* total = PhiLike(phi, zero);
    total->set_note("saturating sum");
    total->SetNext(VPBuilder::Before(phi.next()->def())
                       .Value(Opcode::kAdd, {total->result(), moved.at(phi.next())}, zero->type()));

    ReplaceResumes(phi, [&](VPBuilder& after) {
      VPValue* room = bound_.is_upper() ? after.Sub(bound_.value, phi.start())
                                        : after.Sub(phi.start(), bound_.value);
      VPValue* used = after.Combine(Combiner::kUMin, ResumeOf(total->result(), after),
                                    after.Resize(room, zero->scalar_type(), false));
      return after.Binary(bound_.is_upper() ? Opcode::kAdd : Opcode::kSub, phi.start(),
                          after.Resize(used, room->scalar_type(), false));
    });
  }

 private:
  // How far a step moves toward the bound.
  struct Term {
    VPValue* value;
    bool negated;
  };

  unsigned TermBits() const { return largest_bits_ + llvm::Log2_64_Ceil(terms_.size()); }

  bool MatchRecipe(const VPRecipe& recipe) {
    if (const auto* select = dyn_cast<VPSelectRecipe>(&recipe)) {
      if (beyond_.contains(select->if_true()) || beyond_.contains(select->if_false()))
        beyond_.insert(select->result());
      return !cycle_.Contains(select->condition()) && cycle_.Contains(select->if_true()) &&
             cycle_.Contains(select->if_false());
    }
    if (recipe.num_operands() != 2 ||
        cycle_.Contains(recipe.operand(0)) == cycle_.Contains(recipe.operand(1)))
      return false;
    if (ClampOf(recipe, cycle_) == bound_) return true;

    const bool saturates = BuiltInBound(recipe) == bound_;
    const bool adds = saturates ? bound_.is_upper() : recipe.Is(Opcode::kAdd);
    const unsigned side = cycle_.Contains(recipe.operand(0));
    if ((!saturates && !adds && !recipe.Is(Opcode::kSub)) || (!adds && side == 0)) return false;
    const Term term{recipe.operand(side), adds != bound_.is_upper()};
    llvm::ConstantRange range = ranges_.Of(term.value);
    if (term.negated) range = llvm::ConstantRange(APInt::getZero(range.getBitWidth())).sub(range);
    const APInt largest = range.getUnsignedMax();
    if (largest.isNegative() && (bound_.is_signed() || term.negated)) return false;
    terms_[&recipe] = term;
    largest_bits_ = std::max(largest_bits_, largest.getActiveBits());
    if (saturates) return true;
    beyond_.insert(recipe.result());
    const bool is_exact =
        bound_.is_signed() ? recipe.HasFlags(kNsw) : recipe.HasFlags(kNuw) && !term.negated;
    return is_exact || (!beyond_.contains(recipe.operand(1 - side)) && HasRoomBeyond(largest));
  }

  // Whether a step from the bound cannot wrap.
  bool HasRoomBeyond(const APInt& step) const {
    const APInt* bound = AsInteger(bound_.value);
    if (!bound) return false;
    bool wraps = false;
    if (bound_.is_upper()) {
      (void)(bound_.is_signed() ? bound->sadd_ov(step, wraps) : bound->uadd_ov(step, wraps));
    } else {
      (void)(bound_.is_signed() ? bound->ssub_ov(step, wraps) : bound->usub_ov(step, wraps));
    }
    return !wraps;
  }

  const Cycle& cycle_;
  const Skeleton& skeleton_;
  const Bound bound_;
  const Ranges ranges_;
  llvm::DenseMap<const VPRecipe*, Term> terms_;
  llvm::DenseSet<const VPValue*> beyond_;  // The values that may lie past the bound.
  unsigned largest_bits_ = 1;
};

}  // namespace

bool UnsaturateSum(const Cycle& cycle) {
  const VPValue* variable = cycle.phi().result();
  const std::optional<Skeleton> skeleton = Skeleton::Of(cycle.phi().plan());
  if (!skeleton || !variable->scalar_type()->isIntegerTy() || variable->bits() > kIndexBits ||
      cycle.FindObserver() || !skeleton->HasLimit()) {
    return false;
  }
  std::optional<Bound> bound;
  for (const VPRecipe* recipe : cycle.recipes()) {
    if (!bound) bound = ClampOf(*recipe, cycle);
    if (!bound) bound = BuiltInBound(*recipe);
  }
  if (!bound) return false;
  // The guard must be able to use it.
  const VPRecipe* source = bound->value->def();
  const bool is_early =
      source ? source->parent() == skeleton->guards() || source->parent() == source->plan().entry()
             : isa<VPExternalDef>(bound->value);
  if (!is_early || !skeleton->HandedOn(variable)) return false;
  SaturatingSum sum(cycle, *skeleton, *bound);
  if (!sum.Match()) return false;
  sum.Rewrite();
  return true;
}

}  // namespace vplan
