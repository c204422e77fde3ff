#include "passes/recurrences/extremes.h"

#include "llvm/IR/IntrinsicInst.h"
#include "passes/support/rewriting.h"
#include "vplan/analysis/knots.h"
#include "vplan/analysis/masks.h"
#include "vplan/analysis/ordering.h"
#include "vplan/analysis/spine.h"
#include "vplan/ir/combiner.h"
#include "vplan/ir/skeleton.h"

namespace vplan {
namespace {

constexpr size_t kMaxPhis = 16;
constexpr int kMaxDepth = 6;

// `candidate` beats `phi` by a strict order.
struct Contest {
  VPLoopPhiRecipe* phi;
  VPValue* candidate;
  Ordering ordering;
};

// The contest that a comparison or an integer minimum or maximum holds for `phi`.
std::optional<Contest> ContestIn(const VPRecipe& user, VPLoopPhiRecipe& phi) {
  if (user.num_operands() != 2 || user.mask()) return std::nullopt;
  const bool is_first = user.operand(0) == phi.result();
  std::optional<Ordering> ordering;
  if (user.Is(Opcode::kICmp) || user.Is(Opcode::kFCmp)) {
    ordering = Ordering::Of(user.Get<Predicate>(Attr::kPredicate));
    if (ordering && is_first) ordering = ordering->Swapped();
  } else if (const auto combiner = CombinerOf(user);
             combiner >= Combiner::kSMin && combiner <= Combiner::kUMax) {
    ordering = Ordering::Of(
        static_cast<Predicate>(llvm::MinMaxIntrinsic::getPredicate(user.Get(Attr::kIntrinsic))));
  }
  if (!ordering || !ordering->is_strict() || ordering->holds_for_nan()) return std::nullopt;
  return Contest{&phi, user.operand(is_first), *ordering};
}

class Untier {
 public:
  Untier(const Contest& first, const Contest& second) : contests_{first, second} {}

  bool Run(const Skeleton& skeleton) const {
    const auto& [first, second] = contests_;
    if (OwnerOf(*first.phi) != 0 || OwnerOf(*second.phi) != 1 ||
        Knot(*first.phi).Contains(first.candidate) || Knot(*second.phi).Contains(first.candidate) ||
        Resolve(first.phi->next(), 0) != first.candidate ||
        Resolve(second.phi->next(), 1) != first.candidate ||
        (!DependentsOf(*first.phi).contains(second.phi) &&
         !DependentsOf(*second.phi).contains(first.phi))) {
      return false;
    }
    skeleton.Require(skeleton.InGuards().Compare(
                         first.ordering.Swapped().Negated().WithoutNans().predicate(),
                         skeleton.InitialValue(*first.phi), skeleton.InitialValue(*second.phi)),
                     "the minimum starts at or below the maximum");
    // Each phi is judged before any changes.
    llvm::SmallVector<std::tuple<VPLoopPhiRecipe*, int, VPValue*>> choices;
    for (VPLoopPhiRecipe* phi : skeleton.loop->LoopPhis()) {
      if (const std::optional<int> owner = OwnerOf(*phi))
        choices.emplace_back(phi, *owner, Resolve(phi->next(), *owner));
    }
    VPBuilder end = VPBuilder::AtEnd(skeleton.loop->exiting());
    VPValue* wins[2] = {};
    for (const auto [win, contest] : llvm::zip(wins, contests_))
      win = end.From(*contest.phi)
                .Compare(contest.ordering.predicate(), contest.candidate, contest.phi->result());
    for (const auto& [phi, owner, value] : choices) {
      const Contest& contest = contests_[owner];
      phi->SetNext(phi == contest.phi && value->scalar_type()->isIntegerTy()
                       ? end.From(*phi).Combine(contest.ordering.combiner(), phi->result(), value)
                       : end.From(*phi).Select(wins[owner], value, phi->result()));
    }
    return true;
  }

 private:
  static constexpr int kNeither = 2;

  // The one contest in which `phi` takes a new value.
  std::optional<int> OwnerOf(const VPLoopPhiRecipe& phi) const {
    auto stays = [&](int winner) { return Resolve(phi.next(), winner) == phi.result(); };
    if (!stays(kNeither) || stays(0) == stays(1)) return std::nullopt;
    return stays(0) ? 1 : 0;
  }

  std::optional<int> ContestOf(const VPRecipe& recipe) const {
    for (const auto [number, contest] : llvm::enumerate(contests_)) {
      if (!llvm::is_contained(recipe.operands(), contest.phi->result())) continue;
      const std::optional<Contest> held = ContestIn(recipe, *contest.phi);
      if (held && held->candidate == contest.candidate && held->ordering == contest.ordering)
        return number;
    }
    return std::nullopt;
  }

  // What `value` comes to in an iteration in which the candidate wins that contest.
  VPValue* Resolve(VPValue* value, int winner, int depth = 0) const {
    const VPRecipe* def = value->def();
    if (!def || depth == kMaxDepth || !def->Has(kElementwise)) return value;
    VPlan& plan = def->plan();
    if (const std::optional<int> contest = ContestOf(*def)) {
      if (!def->Is(Opcode::kIntrinsic)) return plan.GetBool(contest == winner);
      return contest == winner ? contests_[*contest].candidate : contests_[*contest].phi->result();
    }
    if (!def->Is(Opcode::kSelect) && !IsLogic(*def)) return value;
    const llvm::APInt* first = AsInteger(Resolve(def->operand(0), winner, depth + 1));
    if (!first || def->Is(Opcode::kXor)) return value;
    if (def->Is(Opcode::kNot)) return plan.GetBool(first->isZero());
    if (def->Is(Opcode::kSelect))
      return Resolve(def->operand(first->isOne() ? 1 : 2), winner, depth + 1);
    const bool decides = first->isOne() == (def->Is(Opcode::kOr) || def->Is(Opcode::kLogicalOr));
    return decides ? plan.GetBool(first->isOne()) : Resolve(def->operand(1), winner, depth + 1);
  }

  const std::array<Contest, 2> contests_;
};

}  // namespace

void UntieExtremes(VPRegionBlock& loop) {
  const std::optional<Skeleton> skeleton = Skeleton::Of(loop.plan());
  const auto phis = loop.LoopPhis();
  if (!skeleton || phis.size() > kMaxPhis) return;
  llvm::SmallVector<Contest> contests;
  for (VPLoopPhiRecipe* phi : phis) {
    for (const VPRecipe* user : phi->result()->users()) {
      if (const std::optional<Contest> contest = ContestIn(*user, *phi);
          contest && StaysOnSpine(*phi))
        contests.push_back(*contest);
    }
  }
  for (const auto [index, first] : llvm::enumerate(contests)) {
    for (const Contest& second : llvm::drop_begin(contests, index + 1)) {
      if (first.phi != second.phi && first.candidate == second.candidate &&
          first.ordering == second.ordering.Swapped() && Untier(first, second).Run(*skeleton)) {
        return EraseLeftovers(loop);
      }
    }
  }
}

}  // namespace vplan
