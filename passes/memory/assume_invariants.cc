#include "passes/memory/assume_invariants.h"

#include <map>

#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/SmallPtrSet.h"
#include "passes/cleanup/simplify.h"
#include "passes/recurrences/choices.h"
#include "passes/support/first_iteration.h"
#include "vplan/analysis/dependences.h"
#include "vplan/analysis/masks.h"
#include "vplan/analysis/spine.h"
#include "vplan/ir/pattern.h"

namespace vplan {
namespace {

// Each round sees through one more pointer.
constexpr int kMaxRounds = 6;

// The accesses to one invariant address, in order.
using Variable = llvm::SmallVector<VPMemoryRecipe*, 4>;

class InvariantAssumer {
 public:
  explicit InvariantAssumer(const Skeleton& skeleton)
      : skeleton_(skeleton), loop_(*skeleton.loop), plan_(skeleton.plan()) {}

  bool RunRound() {
    const std::vector<Variable> variables = FindVariables();
    if (variables.empty()) return false;
    FirstIteration first(skeleton_, premise_);
    // All values are computed before any access goes, since those of one may need another's.
    std::vector<VPValue*> initials;
    initials.reserve(variables.size());
    for (const Variable& variable : variables)
      initials.push_back(LoadBeforeLoop(*variable.front(), first));
    premise_ = first.AreRight();
    is_blind_ = has_untested_;
    bool changed = false;
    for (const auto [variable, initial] : llvm::zip(variables, initials)) {
      if (llvm::none_of(variable, std::mem_fn(&VPRecipe::MayWrite))) {
        if (initial) Hoist(variable, initial);
        changed |= initial != nullptr;
      } else {
        changed |= initial ? Promote(variable, initial) : SinkStore(variable);
      }
    }
    if (!changed) return false;
    HoistSteps();
    if (MergePhis()) HoistSteps();
    return true;
  }

 private:
  bool IsOutside(VPValue* value) const {
    return !loop_.Defines(value) && skeleton_.MoveToEntry(value);
  }

  // A stream may count its elements beside its cursor.
  static bool IsCount(const Variable& variable) {
    const llvm::APInt* step = nullptr;
    return variable.size() == 2 && variable[0]->MayRead() && variable[1]->MayWrite() &&
           Match(variable[1]->data(), Add(Exactly(variable[0]->result()), Bind(step)));
  }

  std::vector<Variable> FindVariables() const {
    const llvm::DenseSet<const VPRecipe*> steering = SteeringRecipes(loop_);
    auto steers = [&](const VPMemoryRecipe* access) {
      return steering.contains(access->data()->def());
    };
    llvm::SmallPtrSet<const VPRecipe*, 8> wanted;
    for (VPRecipe* recipe : RecipesIn(loop_)) {
      const auto* access = dyn_cast<VPMemoryRecipe>(recipe);
      if (access && !loop_.Defines(access->address()) && steers(access)) wanted.insert(access);
    }
    if (wanted.empty()) return {};

    std::vector<Variable> variables;
    const DependenceGraph graph(loop_);
    for (const Stream& stream : graph.streams()) {
      std::map<int64_t, Variable> by_offset;
      for (const MemoryAccess& access : stream.accesses)
        by_offset[access.offset].push_back(access.recipe);
      for (const auto& [offset, variable] : by_offset) {
        const VPMemoryRecipe& model = *variable.front();
        auto fits = [&](const MemoryAccess& other) {
          if (other.offset == offset)
            return other.recipe->data()->type() == model.data()->type() &&
                   IsOutside(other.recipe->address());
          return other.offset >= offset + model.element_bytes() ||
                 other.offset + other.bytes <= offset;
        };
        const bool is_written = llvm::any_of(variable, std::mem_fn(&VPRecipe::MayWrite));
        auto is_wanted = [&](const VPRecipe* access) { return wanted.contains(access); };
        if ((!is_written || CanBePhi(variable)) &&
            (llvm::any_of(variable, is_wanted) || IsCount(variable)) &&
            llvm::all_of(stream.accesses, fits)) {
          variables.push_back(variable);
        }
      }
    }
    return variables;
  }

  // The iterations that do not leave, or null for all.
  VPValue* Stays() const {
    for (VPRecipe& exit : *loop_.exiting()) {
      if (exit.Is(Opcode::kExitIf)) return VPBuilder::Before(&exit).Not(exit.operand(0));
    }
    return nullptr;
  }

  // What `access` would read before the loop, or null if it is a store or that may fault.
  VPValue* LoadBeforeLoop(VPMemoryRecipe& access, FirstIteration& first) {
    if (access.MayWrite()) return nullptr;
    const bool may_be_stale = first.MayBeStale(access);
    // The first iteration of a triangular nest skips its child.
    const bool may_be_skipped =
        !loop_.loop().resumes && llvm::any_of(EntryMasksOf(access, loop_),
                                              [&](VPValue* mask) { return loop_.Defines(mask); });
    const bool can_perform = first.CanPerform(access) && !is_blind_ && !may_be_skipped;
    const bool can_test = can_perform && first.Knows(access.result());
    if (access.HasFlags(kSafe) && !access.mask() && !(may_be_stale && can_test)) {
      has_untested_ |= may_be_stale;
      return VPBuilder::AtEnd(plan_.entry()).Insert(access.Clone())->result();
    }
    // Where the plan resumes, it can wait for an iteration that performs the load.
    if (!can_perform || !(loop_.loop().resumes || Implies(Stays(), access.mask()))) return nullptr;
    has_untested_ |= !can_test;
    VPValue* value = first.Of(access.result());
    if (VPValue* mask = value->def()->mask())
      skeleton_.Require(mask, "the first iteration performs the load at " + PositionOf(access));
    return value;
  }

  // A masked load may give poison, which a limit must not be.
  VPValue* Assume(VPValue* loaded) {
    VPRecipe& load = *loaded->def();
    load.set_flags(kAssumed);
    return load.mask() ? VPBuilder::After(&load).Freeze(loaded) : loaded;
  }

  void Hoist(const Variable& variable, VPValue* initial) {
    initial = Assume(initial);
    assumed_.insert(initial);
    for (VPMemoryRecipe* load : variable) load->ReplaceWith(initial);
  }

  bool CanBePhi(const Variable& variable) const {
    return !variable.front()->data()->scalar_type()->isFloatingPointTy() &&
           llvm::all_of(variable, [&](const VPRecipe* access) { return OnSpine(*access, loop_); });
  }

  void StoreAfterLoop(const VPMemoryRecipe& model, VPValue* value, VPValue* mask) const {
    VPRecipe* store = VPBuilder::AtEnd(skeleton_.tail())
                          .From(model)
                          .Create(Opcode::kStore, {value, model.address()}, {},
                                  {{Attr::kAlign, model.Get(Attr::kAlign)}});
    if (model.HasAttr(Attr::kAliasClass))
      store->Set(Attr::kAliasClass, model.Get(Attr::kAliasClass));
    store->SetMask(mask);
    store->set_flags(kAssumed);
  }

  VPValue* FinalValue(const VPLoopPhiRecipe& phi) const {
    return skeleton_.HandedOn(phi.result())->result();
  }

  bool Promote(const Variable& variable, VPValue* initial) {
    initial = VPBuilder::AtEnd(plan_.entry()).Freeze(Assume(initial));
    VPLoopPhiRecipe* phi = skeleton_.Carry(initial);
    phi->set_origin(variable.front()->origin());
    // Storing the value that it had would write a byte that the source may leave alone.
    StoreAfterLoop(
        **llvm::find_if(variable, std::mem_fn(&VPRecipe::MayWrite)), FinalValue(*phi),
        VPBuilder::AtEnd(skeleton_.tail()).Compare(Predicate::kNe, FinalValue(*phi), initial));
    VPValue* value = phi->result();
    for (VPMemoryRecipe* access : variable) {
      if (access->MayRead()) {
        access->ReplaceWith(value);
        continue;
      }
      value = access->mask()
                  ? VPBuilder::Before(access).Select(access->mask(), access->data(), value)
                  : access->data();
      access->Erase();
    }
    phi->SetNext(value);
    promoted_.insert(phi->id());
    return true;
  }

  // LLVM may have made a phi of the variable already, and left only the store.
  bool SinkStore(const Variable& variable) const {
    VPMemoryRecipe& store = *variable.front();
    const bool is_forwarded =
        llvm::none_of(llvm::drop_begin(variable), std::mem_fn(&VPRecipe::MayWrite)) &&
        (variable.size() == 1 || Implies(Stays(), store.mask()));
    if (!store.MayWrite() || !is_forwarded) return false;
    for (VPLoopPhiRecipe* phi : loop_.LoopPhis()) {
      const bool reloads =
          llvm::is_contained(llvm::drop_begin(variable), WhereItStays(phi->next())->def());
      if (!skeleton_.HandedOn(phi->result()) || !(reloads || Follows(*phi, store))) continue;
      VPValue* was_stored = nullptr;
      if (store.mask()) {
        VPLoopPhiRecipe* flag = skeleton_.Carry(plan_.GetBool(false));
        flag->SetNext(VPBuilder::Before(&store).Binary(Opcode::kOr, flag->result(), store.mask()));
        was_stored = FinalValue(*flag);
      }
      StoreAfterLoop(store, FinalValue(*phi), was_stored);
      for (VPMemoryRecipe* load : llvm::drop_begin(variable)) load->ReplaceWith(store.data());
      store.Erase();
      return true;
    }
    return false;
  }

  // Whether `phi` takes the stored value in the iterations that store, and else keeps its own.
  bool Follows(const VPLoopPhiRecipe& phi, const VPMemoryRecipe& store) const {
    if (phi.result()->type() != store.data()->type()) return false;
    auto is_kept = [&](const VPValue* value) {
      return value == phi.result() ||
             (value != store.data() && DefinedBy(value, Opcode::kSelect) && loop_.Defines(value));
    };
    if (!IsChoice(phi.next(), phi, is_kept)) return false;
    VPValue* stays = Stays();
    VPBuilder end = VPBuilder::AtEnd(loop_.exiting());
    const Choice choice = BuildChoice(phi.next(), phi, is_kept);
    return choice.value == store.data() &&
           AreEquivalent(end.And(stays, choice.is_new), end.And(stays, store.mask()));
  }

  // LLVM loads the value for the first iteration before the loop, and for each other one at the end
  // of the iteration before. Such a phi is the variable itself, if the two start alike.
  bool MergePhis() {
    bool changed = false;
    const auto phis = loop_.LoopPhis();
    const llvm::DenseSet<const VPRecipe*> steering = SteeringRecipes(loop_);
    for (VPLoopPhiRecipe* phi : phis) {
      // Any phi may start otherwise, but a plan that resumes then only waits for an iteration.
      if (promoted_.contains(phi->id()) || !(steering.contains(phi) || loop_.loop().resumes))
        continue;
      VPValue* value = WhereItStays(phi->next());
      if (VPValue* reloaded = SoleReload(value, *phi)) value = reloaded;
      const auto* twin = llvm::find_if(phis, [&](const VPLoopPhiRecipe* other) {
        return promoted_.contains(other->id()) && WhereItStays(other->next()) == value;
      });
      if (twin == phis.end() && !assumed_.contains(value)) continue;
      VPValue* initial = twin == phis.end() ? value : skeleton_.InitialValue(**twin);
      if (initial->scalar_type()->isFloatingPointTy()) continue;
      VPValue* own = skeleton_.InitialValue(*phi);
      if (!IsOutside(own) || !IsOutside(initial)) continue;
      VPBuilder entry = VPBuilder::AtEnd(plan_.entry());
      VPValue* alike = entry.Freeze(entry.Compare(Predicate::kEq, own, initial));
      premise_ = entry.And(premise_, alike);
      skeleton_.Require(alike, "what the loop reloads is what it starts with");
      if (VPRecipe* handed_on = skeleton_.HandedOn(phi->result()))
        handed_on->ReplaceWith(twin == phis.end() ? value : FinalValue(**twin));
      phi->result()->ReplaceUsesIf(
          twin == phis.end() ? value : (*twin)->result(),
          [](const VPUse& use) { return !use.recipe()->Is(Opcode::kResume); });
      changed = true;
    }
    return changed;
  }

  // The hoisted value that `next` is in the iterations in which `phi` does not keep its own, as it
  // does where a child loop is skipped. Null if there is none.
  VPValue* SoleReload(VPValue* next, const VPLoopPhiRecipe& phi) const {
    VPValue* reloaded = nullptr;
    llvm::SmallSetVector<VPValue*, 8> choices;
    choices.insert(next);
    for (size_t i = 0; i < choices.size(); ++i) {
      VPValue* choice = choices[i];
      if (choice == phi.result() || IsPoison(choice)) continue;
      if (assumed_.contains(choice) && (!reloaded || reloaded == choice)) {
        reloaded = choice;
      } else if (const auto* select = DefinedBy<VPSelectRecipe>(choice)) {
        choices.insert(select->if_true());
        choices.insert(select->if_false());
      } else if (loop_.Defines(choice) && DefinedBy(choice, Opcode::kPhi)) {
        choices.insert_range(choice->def()->operands());
      } else {
        return nullptr;
      }
    }
    return reloaded;
  }

  // `value` in an iteration that does not leave.
  VPValue* WhereItStays(VPValue* value) const {
    while (const auto* select = DefinedBy<VPSelectRecipe>(value)) {
      VPValue* stays = loop_.Defines(value) ? Stays() : nullptr;
      if (!stays) break;
      if (Implies(stays, select->condition())) {
        value = select->if_true();
      } else if (Implies(select->condition(), VPBuilder::AtEnd(loop_.exiting()).Not(stays))) {
        value = select->if_false();
      } else {
        break;
      }
    }
    return value;
  }

  // What has become invariant may be the address of the next round.
  void HoistSteps() {
    for (VPRecipe* recipe : RecipesIn(loop_)) {
      if (!recipe->Has(kElementwise) || !recipe->IsPure() ||
          !llvm::all_of(recipe->operands(), [&](VPValue* operand) { return IsOutside(operand); })) {
        continue;
      }
      recipe->MoveToEnd(plan_.entry());
      if (llvm::any_of(recipe->operands(),
                       [&](const VPValue* operand) { return assumed_.contains(operand); }))
        assumed_.insert(recipe->result());
    }
  }

  const Skeleton& skeleton_;
  VPRegionBlock& loop_;
  VPlan& plan_;
  // That the first iteration is as the rounds so far have taken it to be. The guards that say so
  // come after the loads of later rounds.
  VPValue* premise_ = nullptr;
  // A value was taken that the premise cannot vouch for. Later rounds load only what cannot fault.
  bool has_untested_ = false;
  bool is_blind_ = false;
  llvm::DenseSet<const VPValue*> assumed_;  // The hoisted loads, and what is computed from them.
  llvm::DenseSet<unsigned> promoted_;       // The ids of the phis that stand for variables.
};

}  // namespace

PassResult AssumeInvariants(const Skeleton& skeleton, const PassContext& context) {
  const unsigned first_id = skeleton.plan().NewRecipeId();
  InvariantAssumer assumer(skeleton);
  int rounds = 0;
  while (rounds < kMaxRounds && assumer.RunRound()) ++rounds;
  if (skeleton.plan().NewRecipeId() == first_id + 1) return PassResult::Unchanged();
  (void)Simplify(skeleton.plan(), context);
  return PassResult::Changed();
}

}  // namespace vplan
