#include "passes/simplify.h"

#include "passes/open_blocks.h"
#include "passes/remove_dead_recipes.h"
#include "vplan/ir/builder.h"
#include "vplan/ir/fold.h"

namespace vplan {
namespace {

VPValue* SimplifyCast(VPRecipe& outer, VPBuilder& builder) {
  const VPRecipe* inner = outer.operand(0)->def();
  if (!inner) return nullptr;
  const bool extends = inner->Is(Opcode::kZExt) || inner->Is(Opcode::kSExt);
  const bool merges = outer.Is(Opcode::kTrunc)
                          ? extends || inner->Is(Opcode::kTrunc)
                          : inner->Is(Opcode::kZExt) || inner->Is(outer.opcode());
  // A `zext nneg` tells the analysis of addresses more than the merged cast would.
  if (!merges || (inner->HasFlags(kNonNeg) && outer.form() == Form::kScalar)) return nullptr;
  return builder.Resize(inner->operand(0), outer.result()->scalar_type(), inner->Is(Opcode::kSExt));
}

VPValue* SimplifySelect(VPSelectRecipe& select, VPBuilder& builder) {
  VPValue* condition = select.condition();
  VPValue* if_true = select.if_true();
  VPValue* if_false = select.if_false();
  if (const VPRecipe* negation = DefinedBy(condition, Opcode::kNot)) {
    condition = negation->operand(0);
    std::swap(if_true, if_false);
  }
  if (select.result()->bits() == 1 && condition->type() == if_true->type()) {
    if (IsZero(if_false)) return builder.And(condition, if_true);
    if (IsOne(if_true)) return builder.Or(condition, if_false);
    if (IsZero(if_true)) return builder.And(builder.Not(condition), if_false);
    if (IsOne(if_false)) return builder.Or(builder.Not(condition), if_true);
  }
  auto repeats = [&](const VPValue* arm) {
    const auto* inner = DefinedBy<VPSelectRecipe>(arm);
    return inner && inner->condition() == condition ? inner : nullptr;
  };
  if (const auto* inner = repeats(if_true)) if_true = inner->if_true();
  if (const auto* inner = repeats(if_false)) if_false = inner->if_false();
  if (llvm::equal(select.operands(), std::array{condition, if_true, if_false})) return nullptr;
  VPValue* simpler = builder.Select(condition, if_true, if_false);
  if (simpler->def() && simpler->def()->source_id() == select.id()) {
    simpler->def()->set_flags(select.flags());
  }
  return simpler;
}

// (m & a) | (m & b) is m & (a | b), which is m if the two are opposite.
VPValue* SimplifyOr(const VPRecipe& recipe, VPBuilder& builder) {
  const VPRecipe* a = DefinedBy(recipe.operand(0), Opcode::kLogicalAnd);
  const VPRecipe* b = DefinedBy(recipe.operand(1), Opcode::kLogicalAnd);
  if (a && b && a->operand(0) == b->operand(0)) {
    return builder.And(a->operand(0), builder.Or(a->operand(1), b->operand(1)));
  }
  // m | (!m & x) is m | x.
  auto negates = [](const VPValue* x, const VPValue* y) {
    return DefinedBy(x, Opcode::kNot) && x->def()->operand(0) == y;
  };
  if (b &&
      (negates(b->operand(0), recipe.operand(0)) || negates(recipe.operand(0), b->operand(0)))) {
    return builder.Or(recipe.operand(0), b->operand(1));
  }
  return nullptr;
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

VPValue* Simpler(VPRecipe& recipe) {
  VPBuilder builder = VPBuilder::Before(&recipe);
  if (VPValue* folded = Fold(recipe)) {
    const VPType& type = recipe.result()->type();
    return folded->type() == type ? folded : builder.Broadcast(folded, type.lanes);
  }
  if (VPValue* sunk = SinkReverse(recipe, builder)) return sunk;
  VPValue* first = recipe.num_operands() > 0 ? recipe.operand(0) : nullptr;
  switch (recipe.opcode()) {
    case Opcode::kTrunc:
    case Opcode::kZExt:
    case Opcode::kSExt:
      return SimplifyCast(recipe, builder);
    case Opcode::kSelect:
      return SimplifySelect(cast<VPSelectRecipe>(recipe), builder);
    case Opcode::kLogicalOr:
      return SimplifyOr(recipe, builder);
    case Opcode::kReverse:
      return DefinedBy(first, Opcode::kReverse) || CountsLanes(first) ? Flip(first, builder)
                                                                      : nullptr;
    case Opcode::kExtractLast:
      return DefinedBy(first, Opcode::kBroadcast) ? first->def()->operand(0) : nullptr;
    case Opcode::kReduce:
      if (!DefinedBy(first, Opcode::kReverse)) return nullptr;
      return builder.Reduce(recipe.Get<Combiner>(Attr::kCombiner), first->def()->operand(0),
                            recipe.flags());
    case Opcode::kFirstActiveLane:
      if (!DefinedBy(first, Opcode::kReverse)) return nullptr;
      return builder.Sub(builder.Sub(builder.Count(first->type().lanes), builder.Index(1)),
                         builder.Value(Opcode::kLastActiveLane, first->def()->operand(0),
                                       recipe.result()->type()));
    case Opcode::kAny:
      return DefinedBy(first, Opcode::kReverse) ? builder.Any(first->def()->operand(0)) : nullptr;
    default:
      return nullptr;
  }
}

// A loop phi that never changes, with the `resume`s of it.
bool RemoveConstantPhi(VPLoopPhiRecipe& phi) {
  if (phi.next() != phi.result() && phi.next() != phi.start()) return false;
  for (VPRecipe* user : llvm::to_vector(phi.result()->users())) {
    if (user->Is(Opcode::kResume)) user->result()->ReplaceAllUsesWith(phi.start());
  }
  phi.result()->ReplaceAllUsesWith(phi.start());
  return true;
}

// Whether `widen` may be going to look for this very recipe, as the step of a recurrence.
bool MayBeStep(const VPRecipe& recipe) {
  auto is_phi = [](const VPValue* value) {
    const auto* phi = DefinedBy<VPLoopPhiRecipe>(value);
    return phi && value->type().IsScalar() &&
           llvm::is_contained({Role::kSelected, Role::kScan, Role::kLinear}, phi->role());
  };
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
  if (!simpler || simpler->type() != recipe.result()->type()) return drops_mask;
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
