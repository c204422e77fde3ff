#include "passes/recurrences/selections.h"

#include "llvm/ADT/Sequence.h"
#include "passes/recurrences/choices.h"
#include "passes/support/rewriting.h"
#include "vplan/analysis/knots.h"
#include "vplan/analysis/masks.h"
#include "vplan/analysis/ordering.h"
#include "vplan/ir/fold.h"
#include "vplan/ir/skeleton.h"

namespace vplan {
namespace {

bool CanDefer(const VPValue* payload, const VPRegionBlock& loop) {
  return loop.iterate() && loop.Defines(payload) &&
         IsRepeatable(payload, loop.canonical_iv(), loop);
}

// Makes `phi` a member of a group. If its value can be computed after the loop, a new member keeps
// just the chosen iteration, and `phi` is left unused.
void AddPayload(VPLoopPhiRecipe& phi, Choice choice, int64_t group, VPBuilder& builder) {
  const VPRegionBlock& loop = *phi.parent()->parent();
  VPLoopPhiRecipe* member = &phi;
  if (CanDefer(choice.value, loop)) {
    member = PhiLike(phi, builder.Index(-1));
    ReplaceResumes(phi, [&](VPBuilder& after) {
      // Even if a condition was poison, loads must stay among the iterations that ran.
      VPValue* index = after.Freeze(ResumeOf(member->result(), after));
      VPValue* first = loop.iterate()->start();
      VPValue* ran = after.Sub(ResumeOf(loop.canonical_iv(), after), first);
      VPValue* found = after.Compare(Predicate::kUlt, after.Sub(index, first), ran);
      return after.Select(found,
                          Substitute(choice.value, loop.canonical_iv(), index, loop, after, found),
                          phi.start());
    });
    phi.SetNext(phi.start());
    choice.value = loop.canonical_iv();
  }
  SetChoice(*member, choice, builder);
  member->Set(Attr::kRole, Role::kSelected);
  member->Set(Attr::kSelection, group);
}

// Finds out what the phis that depend on a key do when a candidate is better, and when it is not.
class KeyedSelection {
 public:
  explicit KeyedSelection(VPLoopPhiRecipe& key)
      : key_(key),
        loop_(*key.parent()->parent()),
        builder_(VPBuilder::AtEnd(loop_.exiting()).From(key)),
        dependents_(DependentsOf(key)) {}

  // Whether it built anything, which it may also do in vain.
  bool Form() {
    const VPRecipe* compare = FindMembers() ? FindCompare() : nullptr;
    if (!compare) return false;
    candidate_ = compare->operand(compare->operand(0) == key_.result());
    const std::optional<Ordering> ordering = OrderingOf(*compare);
    if (!ordering || Depends(candidate_)) return false;
    if (!Try(*ordering)) Try(ordering->Negated());
    return true;
  }

 private:
  using Outcomes = llvm::DenseMap<const VPValue*, VPValue*>;

  bool Depends(const VPValue* value) const { return dependents_.contains(value->def()); }

  bool FindMembers() {
    constexpr size_t kMaxDependents = 2000;  // `Assume` recurses through them.
    if (dependents_.size() > kMaxDependents) return false;
    for (VPRecipe* recipe : dependents_) {
      auto* phi = dyn_cast<VPLoopPhiRecipe>(recipe);
      if (phi && phi->parent() == key_.parent() && phi->role() == Role::kUnknown) {
        members_.push_back(phi);
      } else if (!recipe->Is(Opcode::kLoad) &&
                 (!recipe->Has(kElementwise) || !recipe->IsPure() || recipe->mask())) {
        return false;
      }
      for (const VPRecipe* user : recipe->result()->users()) {
        if (!loop_.Contains(user) && !user->Is(Opcode::kResume)) return false;
      }
    }
    return dependents_.contains(&key_);
  }

  const VPRecipe* FindCompare() const {
    for (const VPRecipe* user : key_.result()->users()) {
      if (user->Is(Opcode::kICmp) || user->Is(Opcode::kFCmp)) return user;
    }
    return nullptr;
  }

  bool TakesBoth(const VPRecipe& recipe) const {
    return recipe.num_operands() == 2 && llvm::is_contained(recipe.operands(), key_.result()) &&
           llvm::is_contained(recipe.operands(), candidate_);
  }

  // What a comparison says of the candidate against the key.
  std::optional<Ordering> OrderingOf(const VPRecipe& compare) const {
    if (!compare.HasAttr(Attr::kPredicate) || !TakesBoth(compare)) return std::nullopt;
    std::optional<Ordering> ordering = Ordering::Of(compare.Get<Predicate>(Attr::kPredicate));
    if (!ordering) return std::nullopt;
    if (compare.HasFlags(kSameSign)) {
      ordering = ordering->WithSign(llvm::any_of(key_.result()->users(), [](const VPRecipe* user) {
        return CombinerOf(*user) == Combiner::kSMin || CombinerOf(*user) == Combiner::kSMax;
      }));
    }
    return compare.operand(0) == candidate_ ? *ordering : ordering->Swapped();
  }

  // `value` on the assumption that `better` holds, or that it does not.
  VPValue* Assume(VPValue* value, const Ordering& better, bool holds, Outcomes& known) {
    if (!Depends(value) || value->def()->Has(kPhi)) return value;
    if (VPValue* outcome = known.lookup(value)) return outcome;
    const VPRecipe& recipe = *value->def();
    const std::optional<Ordering> tested = OrderingOf(recipe);
    if (tested == better || tested == better.Negated()) {
      has_nans_ &= !recipe.HasFlags(kNoNaNs);
      return loop_.plan().GetBool(holds == (tested == better));
    }
    if (TakesBoth(recipe) && CombinerOf(recipe) == better.combiner() &&
        (!better.is_float() || recipe.HasFlags(kNoNaNs))) {
      return holds ? candidate_ : key_.result();
    }
    llvm::SmallVector<VPValue*, 3> operands;
    for (VPValue* operand : recipe.operands()) {
      operands.push_back(Assume(operand, better, holds, known));
    }
    VPRecipe* copy = builder_.Insert(recipe.CloneWith(operands, value->type()));
    if (llvm::any_of(operands, [&](const VPValue* operand) { return Depends(operand); })) {
      dependents_.insert(copy);
    }

    VPValue* folded = Fold(*copy);
    return known[value] = folded ? folded : copy->result();
  }

  // Whether `value` is the candidate where that is better. LLVM may compare `x` and keep
  // `max(x, 0)`, if the key starts at zero or above.
  bool IsCandidate(const VPValue* value, const Ordering& better) const {
    if (value == candidate_) return true;
    const VPRecipe* clamp = value->def();
    const std::optional<Skeleton> skeleton = Skeleton::Of(loop_.plan());
    if (!clamp || CombinerOf(*clamp) != better.combiner() || clamp->operand(0) != candidate_ ||
        !skeleton)
      return false;
    VPValue* initial = skeleton->InitialValue(key_);
    return AsInteger(initial) && AsInteger(clamp->operand(1)) &&
           skeleton->InGuards().Combine(better.combiner(), initial, clamp->operand(1)) == initial;
  }

  // Whether a part of a choice needs a load that ran only if the candidate was better.
  bool IsSpeculated(const VPValue* value) const {
    llvm::SetVector<const VPRecipe*> built;
    auto add = [&](const VPValue* part) {
      if (part->def() && part->def()->id() >= first_new_id_) built.insert(part->def());
    };
    add(value);
    for (size_t i = 0; i < built.size(); ++i) llvm::for_each(built[i]->operands(), add);
    loop_.plan().Spend(built.size());
    return llvm::any_of(built, std::mem_fn(&VPRecipe::MayRead));
  }

  bool Try(Ordering better) {
    Outcomes if_better;
    Outcomes otherwise;
    auto depends = [&](const VPValue* value) { return Depends(value); };
    llvm::SmallVector<Choice> choices;
    for (const VPLoopPhiRecipe* member : members_) {
      if (Assume(member->next(), better, false, otherwise) != member->result()) return false;
      VPValue* next = Assume(member->next(), better, true, if_better);
      if (!IsChoice(next, *member, depends)) return false;
      const Choice choice = BuildChoice(next, *member, depends);
      if ((member == &key_ && !IsCandidate(choice.value, better)) || IsSpeculated(choice.is_new) ||
          (IsSpeculated(choice.value) && !CanDefer(choice.value, loop_)) ||
          (!choices.empty() && !AreIdentical(choice.is_new, choices.front().is_new))) {
        return false;
      }
      choices.push_back(choice);
    }
    VPValue* eligible = choices.front().is_new;
    if (IsZero(eligible)) return false;
    if (better.holds_for_nan() && has_nans_ && !RedoAfterNan(eligible)) return false;

    const Predicate predicate = better.WithoutNans().predicate();
    // A key alone may as well take the NaN: its predicate is then that of a machine's `max`.
    const Predicate tested = members_.size() == 1 && has_nans_ ? better.predicate() : predicate;
    VPValue* chosen = builder_.And(eligible, builder_.Compare(tested, candidate_, key_.result()));
    for (auto [member, choice] : llvm::zip(members_, choices)) {
      if (member != &key_) AddPayload(*member, {chosen, choice.value}, key_.id(), builder_);
    }
    SetChoice(key_, {chosen, candidate_}, builder_);
    key_.Set(Attr::kRole, Role::kSelected);
    key_.Set(Attr::kSelection, key_.id());
    key_.Set(Attr::kKeyOrder, predicate);
    return true;
  }

  // In `m > x ? m : x`, a NaN makes the search start again, which lanes cannot do one by one. So a
  // loop that meets one hands on the state that it took in, and the scalar loop does the work.
  bool RedoAfterNan(VPValue* eligible) {
    auto writes = [](const VPRecipe* recipe) { return recipe->MayWrite(); };
    if (!loop_.iterate() || llvm::any_of(RecipesIn(loop_), writes) ||
        llvm::any_of(RecipesIn(*loop_.exit_block()), writes)) {
      return false;
    }
    // As wide as the key, it is the mask that the comparison leaves in a register.
    llvm::Type* flag = loop_.plan().IntType(candidate_->bits());
    auto is_nan = [&](VPBuilder builder, VPValue* value, VPValue* mask) {
      VPValue* nan = builder.And(mask, builder.Compare(Predicate::kUno, value, value));
      return builder.Cast(Opcode::kSExt, builder.Freeze(nan), flag);
    };
    VPLoopPhiRecipe* seen = VPBuilder::Before(&key_).LoopPhi(
        is_nan(VPBuilder::AtEnd(loop_.preheader()).From(key_), key_.start(), nullptr));
    seen->result()->set_name("nan");
    VPValue* now = is_nan(builder_, candidate_, eligible);
    seen->SetNext(builder_.Value(Opcode::kOr, {seen->result(), now}, now->type()));

    const auto recipes = RecipesIn(*loop_.exit_block());
    VPBuilder after = VPBuilder::AtStart(loop_.exit_block()).From(key_);
    VPValue* redo =
        after.Compare(Predicate::kNe, ResumeOf(seen->result(), after), after.Int(now, 0));
    for (VPRecipe* resume : recipes) {
      if (!resume->Is(Opcode::kResume)) continue;
      const auto* phi = DefinedBy<VPLoopPhiRecipe>(resume->operand(0));
      VPValue* start = phi ? phi->start() : loop_.iterate()->start();
      VPValue* value = VPBuilder::After(resume).Select(redo, start, resume->result());
      resume->result()->ReplaceUsesIf(
          value, [&](const VPUse& use) { return use.recipe() != value->def(); });
    }
    return true;
  }

  VPLoopPhiRecipe& key_;
  VPRegionBlock& loop_;
  VPBuilder builder_;
  llvm::SetVector<VPRecipe*> dependents_;
  llvm::SmallVector<VPLoopPhiRecipe*> members_;
  const unsigned first_new_id_ = loop_.plan().NewRecipeId();
  VPValue* candidate_ = nullptr;
  bool has_nans_ = true;
};

// If the value is always the same, it is enough to know whether it was ever chosen.
void FormAnyOf(VPLoopPhiRecipe& phi, const Choice& choice, VPBuilder& builder) {
  VPLoopPhiRecipe* ever = VPBuilder::After(&phi).LoopPhi(phi.plan().GetBool(false));
  ever->SetNext(builder.Value(Opcode::kOr, {ever->result(), builder.Freeze(choice.is_new)},
                              choice.is_new->type()));
  ever->Set(Attr::kRole, Role::kReduction);
  ever->Set(Attr::kCombiner, Combiner::kOr);
  ReplaceResumes(phi, [&](VPBuilder& after) {
    return after.Select(ResumeOf(ever->result(), after), choice.value, phi.start());
  });
}

}  // namespace

void FormKeyedSelection(VPLoopPhiRecipe& key) {
  if (KeyedSelection(key).Form()) EraseLeftovers(*key.parent()->parent());
}

bool FormLastSelection(const Cycle& cycle) {
  if (cycle.FindObserver() || !IsChoice(cycle)) return false;
  const Choice choice = BuildChoice(cycle);
  VPLoopPhiRecipe& phi = cycle.phi();
  const VPRegionBlock& loop = *phi.parent()->parent();
  VPBuilder builder = VPBuilder::Before(phi.next()->def());
  if (!loop.Defines(choice.value)) {
    FormAnyOf(phi, choice, builder);
    return true;
  }
  int64_t group = phi.id();
  for (const VPLoopPhiRecipe* other : loop.LoopPhis()) {
    if (other->selection() && AreIdentical(other->next()->def()->operand(0), choice.is_new)) {
      group = *other->selection();
    }
  }
  AddPayload(phi, choice, group, builder);
  return true;
}

}  // namespace vplan
