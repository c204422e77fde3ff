#include "llvm/ADT/Sequence.h"
#include "passes/recurrences/selections.h"
#include "passes/support/rewriting.h"
#include "vplan/analysis/affine.h"
#include "vplan/analysis/ordering.h"
#include "vplan/analysis/spine.h"
#include "vplan/ir/combiner.h"

namespace vplan {
namespace {

// What `value` is if `condition` holds, and if it does not.
std::optional<std::pair<VPValue*, VPValue*>> ArmsOf(const VPValue* value,
                                                    const VPValue* condition) {
  if (const auto* select = DefinedBy<VPSelectRecipe>(value);
      select && select->condition() == condition)
    return std::pair(select->if_true(), select->if_false());
  const VPRecipe* extreme = DefinedBy(value, Opcode::kIntrinsic);
  const VPRecipe* compare = DefinedBy(condition, Opcode::kICmp);
  const std::optional<Ordering> order =
      compare ? Ordering::Of(compare->Get<Predicate>(Attr::kPredicate)) : std::nullopt;
  if (!extreme || !order || !std::ranges::is_permutation(extreme->operands(), compare->operands()))
    return std::nullopt;
  const std::pair arms(compare->operand(0), compare->operand(1));
  if (CombinerOf(*extreme) == order->combiner()) return arms;
  if (CombinerOf(*extreme) == order->Swapped().combiner())
    return std::pair(arms.second, arms.first);
  return std::nullopt;
}

// A phi with `next = select c, candidate, phi`, or with the arms the other way around.
class KeyCarrier {
 public:
  KeyCarrier(VPLoopPhiRecipe& best, VPSelectRecipe& select)
      : loop_(*best.parent()->parent()),
        best_(best),
        select_(select),
        candidate_(select.if_true() == best.result() ? select.if_false() : select.if_true()) {}

  void Run() {
    const Cycle cycle(best_);
    if (cycle.Contains(candidate_)) return;
    for (VPRecipe* compare : cycle.recipes()) {
      if (!compare->Is(Opcode::kICmp) && !compare->Is(Opcode::kFCmp)) continue;
      const unsigned side = cycle.Contains(compare->operand(1));
      VPValue* old_key = compare->operand(side);
      VPValue* new_key = compare->operand(1 - side);
      if (old_key == best_.result() || cycle.Contains(new_key) ||
          !Mirrors(old_key, new_key, candidate_, 0)) {
        continue;
      }
      VPBuilder before = VPBuilder::AtEnd(loop_.preheader());
      VPLoopPhiRecipe* key =
          PhiLike(best_, Substitute(old_key, best_.result(), best_.start(), loop_, before));
      VPBuilder builder = VPBuilder::Before(&select_);
      key->SetNext(select_.if_true() == candidate_
                       ? builder.Select(select_.condition(), new_key, key->result())
                       : builder.Select(select_.condition(), key->result(), new_key));
      old_key->ReplaceAllUsesWith(key->result());
      return;
    }
  }

 private:
  static constexpr unsigned kMaxDepth = 4;

  // Whether `fresh` is to `candidate` what `old` is to the phi.
  bool Mirrors(const VPValue* old, VPValue* fresh, VPValue* candidate, unsigned depth) {
    if (old == best_.result()) return fresh == candidate;
    if (!loop_.Defines(old)) return fresh == old;
    const auto* either = DefinedBy<VPSelectRecipe>(candidate);
    if (const auto arms = either ? ArmsOf(fresh, either->condition()) : std::nullopt;
        arms && depth < kMaxDepth) {
      return Mirrors(old, arms->first, either->if_true(), depth + 1) &&
             Mirrors(old, arms->second, either->if_false(), depth + 1);
    }
    const VPRecipe* a = old->def();
    const VPRecipe* b = fresh->def();
    if (!a || !b || a->opcode() != b->opcode() || old->type() != fresh->type()) return false;
    if (a->Is(Opcode::kLoad))
      return MirrorsLoad(cast<VPMemoryRecipe>(*a), cast<VPMemoryRecipe>(*b), candidate);
    if (depth == kMaxDepth || !a->Has(kElementwise) || !a->IsPure() || a->flags() != b->flags() ||
        a->attributes() != b->attributes() || a->num_operands() != b->num_operands()) {
      return false;
    }
    return llvm::all_of(llvm::seq(a->num_operands()), [&](unsigned i) {
      return Mirrors(a->operand(i), b->operand(i), candidate, depth + 1);
    });
  }

  // The old load moves to the preheader, so the first iteration must be sure to run it.
  bool MirrorsLoad(const VPMemoryRecipe& old, const VPMemoryRecipe& fresh, VPValue* candidate) {
    auto exits = [](const VPRecipe* recipe) { return recipe->Is(Opcode::kExitIf); };
    if (old.mask() || fresh.mask() || !OnSpine(old, loop_) ||
        llvm::any_of(RecipesIn(loop_), exits) || MayBeOverwritten(old, loop_) ||
        !IsFunctionOf(old.address(), best_.result(), loop_)) {
      return false;
    }
    VPBuilder builder = VPBuilder::Before(&select_);
    VPValue* address = Substitute(old.address(), best_.result(), candidate, loop_, builder);
    AffineAnalysis affine(loop_);
    const Polynomial expected = affine.Of(address);
    return expected == affine.Of(fresh.address());
  }

  VPRegionBlock& loop_;
  VPLoopPhiRecipe& best_;
  VPSelectRecipe& select_;
  VPValue* candidate_;
};

}  // namespace

void CarryKeys(VPRegionBlock& loop) {
  for (VPLoopPhiRecipe* phi : loop.LoopPhis()) {
    auto* select = DefinedBy<VPSelectRecipe>(phi->next());
    if (phi->role() != Role::kUnknown || !select ||
        (select->if_true() == phi->result()) == (select->if_false() == phi->result())) {
      continue;
    }
    KeyCarrier(*phi, *select).Run();
    EraseLeftovers(loop);
  }
}

}  // namespace vplan
