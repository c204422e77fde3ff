#include "passes/cleanup/simplify.h"

#include "llvm/IR/Constants.h"
#include "passes/cleanup/remove_dead_recipes.h"
#include "passes/cleanup/simplification_rules.h"
#include "passes/support/open_blocks.h"
#include "vplan/ir/builder.h"
#include "vplan/ir/fold.h"

namespace vplan {
namespace {

VPValue* ApplyRules(const VPRecipe& recipe, VPBuilder& builder) {
  VPValue* simpler = Rewrite(recipe, SimplificationRules(), &builder);
  VPRecipe* select = simpler ? DefinedBy(simpler, Opcode::kSelect) : nullptr;
  // A new select keeps the fast-math flags of the old one, and may be simplified further.
  while (select && !select->HasUsedResult() && select->source_id() == recipe.id()) {
    select->set_flags(recipe.flags());
    VPValue* next = Rewrite(*select, SimplificationRules(), &builder);
    if (!next) break;
    simpler = next;
    select = DefinedBy(simpler, Opcode::kSelect);
  }
  return simpler;
}

// Whether `value` is made of counters and invariants alone, so that it is as cheap in either order.
bool CountsLanes(const VPValue* value, int depth = 0) {
  constexpr int kMaxDepth = 4;
  const VPRecipe* def = value->def();
  if (value->type().IsScalar() || def->Is(Opcode::kBroadcast)) return true;
  if (def->Is(Opcode::kWidenInduction) || def->Is(Opcode::kWidenCanonicalIV))
    return value->scalar_type()->isIntegerTy();
  return depth < kMaxDepth && def->Has(kElementwise) && def->IsPure() &&
         !def->Is(Opcode::kFreeze) && def->form() == Form::kVector &&
         llvm::all_of(
             def->operands(),
             [&](const VPValue* operand) { return CountsLanes(operand, depth + 1); });
}

// The reverse of a value that is one already, or that `CountsLanes`.
VPValue* Flip(VPValue* value, VPBuilder& builder) {
  const VPRecipe* def = value->def();
  if (value->type().IsScalar() || def->Is(Opcode::kBroadcast)) return value;
  if (def->Is(Opcode::kReverse)) return def->operand(0);
  if (def->Has(kElementwise)) {
    llvm::SmallVector<VPValue*, 3> operands;
    for (VPValue* operand : def->operands()) operands.push_back(Flip(operand, builder));
    return builder.Insert(def->CloneWith(operands, value->type()))->result();
  }
  // Lane l is to hold what lane `last - l` does.
  VPValue* last = builder.Resize(builder.Sub(builder.Count(value->type().lanes), builder.Index(1)),
                                 value->scalar_type(), false);
  VPValue* lane = builder.Value(Opcode::kStepVector, {}, value->type());
  VPValue* steps = builder.Sub(last, builder.Add(lane, lane));
  const auto* induction = dyn_cast<VPInductionRecipe>(def);
  return builder.Add(value,
                     induction ? builder.Mul(steps, builder.Freeze(induction->step())) : steps);
}

// Moves reversals past element-wise work, toward the reversal that undoes them.
VPValue* SinkReverse(const VPRecipe& recipe, VPBuilder& builder) {
  auto is_reversed = [](const VPValue* value) {
    return DefinedBy(value, Opcode::kReverse) != nullptr;
  };
  if (!recipe.Has(kElementwise) || recipe.form() != Form::kVector ||
      llvm::none_of(recipe.operands(), is_reversed) ||
      !llvm::all_of(recipe.operands(), [&](const VPValue* operand) {
        return is_reversed(operand) || CountsLanes(operand);
      })) {
    return nullptr;
  }
  return builder.Reverse(Flip(recipe.result(), builder));
}

VPValue* SimplifyAcrossLanes(const VPRecipe& recipe, VPBuilder& builder) {
  VPValue* input = recipe.operand(0);
  VPValue* x = nullptr;
  if (recipe.Is(Opcode::kExtractLast) && Match(input, Broadcast(Bind(x)))) return x;
  const bool is_reversed = Match(input, Reverse(Bind(x)));
  if (recipe.Is(Opcode::kReverse) && (is_reversed || CountsLanes(input)))
    return Flip(input, builder);
  if (!is_reversed) return nullptr;
  if (recipe.Is(Opcode::kAny)) return builder.Any(x);
  if (recipe.Is(Opcode::kReduce)) {
    return builder.Reduce(recipe.Get<Combiner>(Attr::kCombiner), x, recipe.flags());
  }
  if (!recipe.Is(Opcode::kFirstActiveLane)) return nullptr;
  VPValue* last = builder.Sub(builder.Count(x->type().lanes), builder.Index(1));
  return builder.Sub(last, builder.Value(Opcode::kLastActiveLane, x, last->type()));
}

const llvm::APFloat* AsReal(const VPValue* value) {
  const VPRecipe* broadcast = DefinedBy(value, Opcode::kBroadcast);
  const auto* constant = dyn_cast<VPConstant>(broadcast ? broadcast->operand(0) : value);
  const auto* real = constant ? dyn_cast<llvm::ConstantFP>(constant->constant()) : nullptr;
  return real ? &real->getValueAPF() : nullptr;
}

// Makes the outer test of a clamp look at the result of the inner one. Each is then a minimum or a
// maximum, which is one instruction.
//
//   x > high ? high : (x < low ? low : x)    =>    y = x < low ? low : x;  y > high ? high : y
bool ChainClamp(VPRecipe& outer) {
  struct Side {
    Predicate test;
    VPValue *tested, *bound;
  };
  auto side_of = [](const VPRecipe* select) -> std::optional<Side> {
    const VPRecipe* test = select ? DefinedBy(select->operand(0), Opcode::kFCmp) : nullptr;
    if (!test || test->operand(1) != select->operand(1) || !AsReal(test->operand(1)))
      return std::nullopt;
    return Side{test->Get<Predicate>(Attr::kPredicate), test->operand(0), test->operand(1)};
  };
  if (!outer.Is(Opcode::kSelect) || outer.form() != Form::kVector) return false;
  const VPRecipe* inner = DefinedBy(outer.operand(2), Opcode::kSelect);
  std::optional<Side> high = side_of(&outer);
  std::optional<Side> low = side_of(inner);
  if (!high || !low || high->tested != low->tested || low->tested != inner->operand(2) ||
      inner->flags() != outer.flags())
    return false;
  const Side last = *high;
  if (last.test == Predicate::kOlt) std::swap(high, low);
  if (high->test != Predicate::kOgt || low->test != Predicate::kOlt ||
      !(*AsReal(low->bound) < *AsReal(high->bound)))
    return false;
  outer.SetOperand(0, VPBuilder::Before(&outer).Compare(last.test, inner->result(), last.bound));
  return true;
}

VPValue* Simpler(VPRecipe& recipe) {
  VPBuilder builder = VPBuilder::Before(&recipe);
  if (VPValue* folded = Fold(recipe)) {
    const VPType& type = recipe.result()->type();
    return folded->type() == type ? folded : builder.Broadcast(folded, type.lanes);
  }
  if (VPValue* sunk = SinkReverse(recipe, builder)) return sunk;
  if (recipe.Has(kElementwise)) return ApplyRules(recipe, builder);
  return recipe.num_operands() == 1 ? SimplifyAcrossLanes(recipe, builder) : nullptr;
}

// A loop phi that never changes, with the `resume`s of it.
bool RemoveConstantPhi(VPLoopPhiRecipe& phi) {
  if (phi.next() != phi.result() && phi.next() != phi.start()) return false;
  for (VPRecipe* user : llvm::to_vector(phi.result()->users())) {
    if (user->Is(Opcode::kResume)) user->result()->ReplaceAllUsesWith(phi.start());
  }
  // The guards come before the phi through which a section takes the value in.
  const VPRecipe* taken_in = DefinedBy(phi.start(), Opcode::kPhi);
  const bool precedes_guards = taken_in && taken_in->num_operands() == 1 &&
                               !taken_in->parent()->EnclosingLoop() &&
                               phi.plan().VectorLoops().size() == 1;
  phi.result()->ReplaceAllUsesWith(precedes_guards ? taken_in->operand(0) : phi.start());
  return true;
}

// Whether `widen` may be going to look for this very recipe, as the step of a recurrence.
bool MayBeStep(const VPRecipe& recipe) {
  auto is_phi = [](const VPValue* value) {
    const auto* phi = DefinedBy<VPLoopPhiRecipe>(value);
    return phi && value->type().IsScalar() &&
           llvm::is_contained({Role::kSelected, Role::kScan, Role::kLinear}, phi->role());
  };
  auto steps_counter = [](const VPRecipe* step) {
    return step && step->Is(Opcode::kAdd) &&
           llvm::any_of(step->result()->users(), [](const VPRecipe* user) {
             return user->Get<Role>(Attr::kRole) == Role::kCounter;
           });
  };
  if (steps_counter(&recipe) ||
      (recipe.Is(Opcode::kZExt) && llvm::any_of(recipe.result()->users(), steps_counter)))
    return true;
  const VPRecipe* inner = recipe.num_operands() == 2 ? recipe.operand(0)->def() : nullptr;
  return llvm::any_of(recipe.operands(), is_phi) ||
         (inner && llvm::any_of(inner->operands(), is_phi));
}

bool SimplifyRecipe(VPRecipe& recipe) {
  if (auto* phi = dyn_cast<VPLoopPhiRecipe>(&recipe)) return RemoveConstantPhi(*phi);
  const bool never_runs = recipe.mask() && IsZero(recipe.mask()) && recipe.MayWrite();
  if (never_runs || (recipe.Is(Opcode::kExitIf) && IsZero(recipe.operand(0)))) {
    recipe.Erase();
    return true;
  }
  // The mask of a vector call is an argument of the callee.
  const bool drops_mask = recipe.mask() && IsOne(recipe.mask()) &&
                          !(recipe.Is(Opcode::kCall) && recipe.form() == Form::kVector);
  if (drops_mask) recipe.SetMask(nullptr);
  if (recipe.num_results() != 1 || !recipe.HasUsedResult() || MayBeStep(recipe)) return drops_mask;
  VPValue* simpler = Simpler(recipe);
  if (!simpler || simpler->type() != recipe.result()->type())
    return ChainClamp(recipe) || drops_mask;
  recipe.result()->ReplaceAllUsesWith(simpler);
  return true;
}

}  // namespace

PassResult Simplify(VPlan& plan, const PassContext& context) {
  // A sweep in order does nearly everything; what it builds or learns from phis needs another.
  constexpr int kMaxSweeps = 4;
  bool changed = false;
  for (int sweep = 0; sweep < kMaxSweeps; ++sweep) {
    bool progress = false;
    for (VPRecipe* recipe : OpenRecipes(plan)) progress |= SimplifyRecipe(*recipe);
    changed |= RemoveDeadRecipes(plan, context).changed() || progress;
    if (!progress) break;
  }
  return PassResult::Changed(changed);
}

}  // namespace vplan
