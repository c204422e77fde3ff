#include <map>

#include "vplan/analysis/knots.h"
#include "vplan/analysis/masks.h"
#include "vplan/analysis/ordering.h"
#include "vplan/analysis/roles.h"
#include "vplan/ir/pattern.h"
#include "vplan/verifier/decision_rules.h"

namespace vplan {
namespace {

// What is wrong with a phi, or null.
using Objection = const char*;

// Whether nothing but `resume` and the step sees the phi, and nothing but the phi sees the step.
bool IsPrivate(const VPLoopPhiRecipe& phi,
               llvm::function_ref<bool(const VPRecipe&)> may_look = {}) {
  auto looks = [&](const VPRecipe* user) {
    return !user->Is(Opcode::kResume) && !(may_look && may_look(*user));
  };
  return llvm::count_if(phi.result()->users(), looks) == 1 && phi.next()->HasOneUse();
}

// Lanes take the terms in another order than the source, and so reach other totals on the way.
bool MayReorder(const VPRecipe& step, Combiner combiner) {
  const bool rounds = combiner == Combiner::kFAdd || combiner == Combiner::kFMul;
  return rounds ? step.HasFlags(kReassoc) || step.plan().info().hints.reorder
                : !(step.flags() & (kNuw | kNsw));
}

Objection CheckReduction(const VPLoopPhiRecipe& phi) {
  const VPRecipe* step = phi.next()->def();
  if (!step || !phi.HasAttr(Attr::kCombiner) || CombinerOf(*step) != phi.combiner() ||
      !llvm::is_contained(step->operands(), phi.result())) {
    return "its next value must be the {combiner} of itself and a term";
  }
  if (!IsPrivate(phi)) return "its {role} lets nothing else use the running value";
  if (phi.role() == Role::kOrdered) {
    return phi.combiner() == Combiner::kFAdd ? nullptr : "only a floating-point sum can be ordered";
  }
  return MayReorder(*step, phi.combiner()) ? nullptr : "the flags of its step forbid another order";
}

Objection CheckPrevious(VPLoopPhiRecipe& phi) {
  const Knot knot(phi);
  auto is_scan = [](const VPLoopPhiRecipe* other) {
    return other->role() == Role::kScan || other->role() == Role::kLinear;
  };
  const bool is_delay = llvm::any_of(knot.phis(), is_scan);
  return knot.recipes().empty() || is_delay ? nullptr
                                            : "its {role} lets no later value depend on it";
}

Objection CheckScan(VPLoopPhiRecipe& phi) {
  const std::optional<Scan> scan = Scan::Of(phi);
  if (!scan) return "its step is not of a form that its {role} and {combiner} allow";
  const Knot knot(phi);
  auto delays = [](const VPLoopPhiRecipe* other) { return other->role() == Role::kPrevious; };
  if (knot.recipes().size() != (scan->floor   ? 3
                                : scan->inner ? 2
                                              : 1) ||
      knot.phis().size() != scan->distance() ||
      llvm::any_of(std::array{scan->term, scan->condition, scan->fresh, scan->bound, scan->cap,
                              scan->multiplier},
                   [&](const VPValue* input) { return input && knot.Contains(input); }) ||
      scan->step->parent()->parent() != &phi.loop() ||
      !llvm::all_of(llvm::drop_end(scan->phis), delays)) {
    return "its {role} needs terms that do not depend on it";
  }
  if (scan->bound) {
    const bool may_saturate = phi.combiner() == Combiner::kSMax && IsZero(scan->bound);
    return scan->distance() == 1 && (scan->inner->HasFlags(kNsw) || may_saturate)
               ? nullptr
               : "its sums may overflow its bound";
  }
  const Combiner combiner = scan->multiplier ? Combiner::kAdd : phi.combiner();
  const bool only_chooses = scan->condition && !scan->fresh;
  return only_chooses || MayReorder(scan->fresh ? *scan->inner : *scan->step, combiner)
             ? nullptr
             : "the flags of its step forbid another order";
}

Objection CheckCounter(const VPLoopPhiRecipe& phi) {
  auto addresses = [&](const VPRecipe& gep) {
    return gep.Is(Opcode::kGep) && !phi.loop().Defines(gep.operand(0)) &&
           llvm::all_of(gep.result()->users(), [&](const VPRecipe* user) {
             return CounterOf(*user) == &phi && llvm::count(user->operands(), gep.result()) == 1;
           });
  };
  if (!CountedMask(phi)) return "its next value must be itself plus an extended mask";
  return IsPrivate(phi, addresses) ? nullptr
                                   : "its {role} lets only compressed accesses use the count";
}

Objection CheckSerial(VPLoopPhiRecipe& phi) {
  const Knot knot(phi);
  auto can_repeat = [&](const VPRecipe* recipe) {
    return recipe->Has(kElementwise) && recipe->IsPure() && !recipe->mask() &&
           recipe->parent()->parent() == &phi.loop();
  };
  auto is_serial = [](const VPLoopPhiRecipe* other) { return other->role() == Role::kSerial; };
  return !knot.recipes().empty() && llvm::all_of(knot.recipes(), can_repeat) &&
                 llvm::all_of(knot.phis(), is_serial)
             ? nullptr
             : "its {role} needs a cycle of pure steps, whose phis are all serial";
}

// Whether `compare` says that `candidate` beats the key.
bool TestsOrder(const VPRecipe& compare, const VPLoopPhiRecipe& key, const VPValue* candidate) {
  if (!compare.HasAttr(Attr::kPredicate) || compare.operand(0) != candidate ||
      compare.operand(1) != key.result())
    return false;
  const std::optional<Ordering> tested = Ordering::Of(compare.Get<Predicate>(Attr::kPredicate));
  return tested && tested->WithoutNans().predicate() == key.key_order();
}

class SelectionRules {
 public:
  Objection Check(VPLoopPhiRecipe& phi) {
    VPValue* condition = nullptr;
    VPValue* value = nullptr;
    if (!Match(phi.next(), Select(Bind(condition), Bind(value), Exactly(phi.result())))) {
      return "its next value must be a select between a new value and itself";
    }
    auto compares = [&](const VPRecipe& user) { return TestsOrder(user, phi, value); };
    if (!IsPrivate(phi, compares)) return "its {role} lets nothing else use the running value";
    if (phi.selection()) {
      Group& group = groups_[*phi.selection()];
      if (!group.condition) group.condition = condition;
      if (!AreEquivalent(condition, group.condition, /*if_unsure=*/true)) {
        return "it must choose when the others of its {selection} do";
      }
      if (phi.key_order() && std::exchange(group.has_key, true))
        return "its {selection} has two keys";
    }
    return phi.key_order() ? CheckKey(phi, condition) : nullptr;
  }

 private:
  struct Group {
    const VPValue* condition = nullptr;
    bool has_key = false;
  };

  static Objection CheckKey(const VPLoopPhiRecipe& key, const VPValue* condition) {
    auto decides = [&](const VPRecipe* user) {
      return user->HasAttr(Attr::kPredicate) &&
             Implies(condition, user->result(), /*if_unsure=*/true);
    };
    if (llvm::none_of(key.result()->users(), decides)) {
      return "it must choose only a value that beats it by its {key-order}";
    }
    // A lane knows its own best, so what follows from beating that means nothing outside the group.
    const llvm::SetVector<VPRecipe*> dependents = DependentsOf(key);
    auto is_member = [&](const VPRecipe* recipe) {
      const auto* phi = dyn_cast_or_null<VPLoopPhiRecipe>(recipe);
      return phi == &key || (phi && phi->selection() && phi->selection() == key.selection());
    };
    auto serves_group = [&](const VPRecipe* recipe) {
      if (const auto* select = dyn_cast<VPSelectRecipe>(recipe);
          select && is_member(select->if_false()->def())) {
        return !dependents.contains(select->if_true()->def());
      }
      return is_member(recipe) || IsLogic(*recipe) ||
             (recipe->HasAttr(Attr::kPredicate) && recipe->operand(1) == key.result());
    };
    return llvm::all_of(dependents, serves_group) ? nullptr
                                                  : "only its {selection} may depend on it";
  }

  std::map<int64_t, Group> groups_;
};

Objection CheckRole(VPLoopPhiRecipe& phi, SelectionRules& selections) {
  if ((phi.selection() || phi.key_order()) && phi.role() != Role::kSelected) {
    return "only a selected phi has a {selection} or a {key-order}";
  }
  const bool combines =
      llvm::is_contained({Role::kReduction, Role::kOrdered, Role::kScan}, phi.role());
  if (phi.HasAttr(Attr::kCombiner) && !combines) return "its {role} takes no {combiner}";
  switch (phi.role()) {
    case Role::kUnknown:
      return nullptr;
    case Role::kReduction:
    case Role::kOrdered:
      return CheckReduction(phi);
    case Role::kPrevious:
      return CheckPrevious(phi);
    case Role::kSelected:
      return selections.Check(phi);
    case Role::kScan:
    case Role::kLinear:
      return CheckScan(phi);
    case Role::kCounter:
      return CheckCounter(phi);
    case Role::kSerial:
      return CheckSerial(phi);
  }
  llvm_unreachable("not a role");
}

}  // namespace

std::optional<Flaw> CheckRoles(const VPRegionBlock& loop) {
  SelectionRules selections;
  for (VPLoopPhiRecipe* phi : loop.LoopPhis()) {
    if (const Objection objection = CheckRole(*phi, selections)) return Flaw{phi, objection};
  }
  return std::nullopt;
}

}  // namespace vplan
