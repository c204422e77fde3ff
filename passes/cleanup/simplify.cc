#include "passes/cleanup/simplify.h"

#include "llvm/IR/Constants.h"
#include "llvm/IR/InstrTypes.h"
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

// One side of a clamp: `tested` gives way to `bound` if it is beyond that, and else `rest` is
// taken.
struct ClampSide {
  static std::optional<ClampSide> Of(const VPRecipe* select, bool ignores_zero_sign) {
    const VPRecipe* test = select ? DefinedBy(select->operand(0), Opcode::kFCmp) : nullptr;
    const llvm::APFloat* bound = test ? AsReal(test->operand(1)) : nullptr;
    if (!bound || !llvm::is_contained(select->operands(), test->operand(1))) return std::nullopt;
    const bool is_inverted = select->operand(1) != test->operand(1);
    auto beyond = test->Get<llvm::CmpInst::Predicate>(Attr::kPredicate);
    if (is_inverted) beyond = llvm::CmpInst::getInversePredicate(beyond);
    // A number that equals the bound is the bound, but for the sign of a zero.
    if (!bound->isZero() || ignores_zero_sign) beyond = llvm::CmpInst::getStrictPredicate(beyond);
    if (beyond != llvm::CmpInst::FCMP_OLT && beyond != llvm::CmpInst::FCMP_OGT) return std::nullopt;
    return ClampSide{static_cast<Predicate>(beyond), test->operand(0), test->operand(1),
                     select->operand(is_inverted ? 1 : 2)};
  }

  VPValue* Apply(VPValue* value, Flags flags, VPBuilder& builder) const {
    VPValue* clamped = builder.Select(builder.Compare(beyond, value, bound), bound, value);
    clamped->def()->set_flags(flags);
    return clamped;
  }

  Predicate beyond;
  VPValue* tested;
  VPValue* bound;
  VPValue* rest;
};

// Makes the outer test of a clamp look at the result of the inner one. Each is then a minimum or a
// maximum, which is one instruction.
//
//   x >= high ? high : (x <= low ? low : x)    =>    y = x < low ? low : x;  y > high ? high : y
VPValue* ChainClamp(const VPRecipe& select, VPBuilder& builder) {
  if (!select.Is(Opcode::kSelect) || select.form() != Form::kVector) return nullptr;
  const bool becomes_integer = llvm::all_of(select.result()->users(), [](const VPRecipe* user) {
    return user->Is(Opcode::kFPToSI) || user->Is(Opcode::kFPToUI);
  });
  const std::optional<ClampSide> outer = ClampSide::Of(&select, becomes_integer);
  const VPRecipe* inner_select = outer ? DefinedBy(outer->rest, Opcode::kSelect) : nullptr;
  const std::optional<ClampSide> inner = ClampSide::Of(inner_select, becomes_integer);
  if (!outer || !inner || inner->tested != outer->tested || inner->rest != inner->tested ||
      inner->beyond == outer->beyond || inner_select->flags() != select.flags())
    return nullptr;
  const llvm::APFloat& low = *AsReal((outer->beyond == Predicate::kOlt ? outer : inner)->bound);
  const llvm::APFloat& high = *AsReal((outer->beyond == Predicate::kOlt ? inner : outer)->bound);
  if (!(low < high)) return nullptr;
  return outer->Apply(inner->Apply(inner->tested, select.flags(), builder), select.flags(),
                      builder);
}

VPValue* Simpler(VPRecipe& recipe) {
  VPBuilder builder = VPBuilder::Before(&recipe);
  if (VPValue* folded = Fold(recipe)) {
    const VPType& type = recipe.result()->type();
    return folded->type() == type ? folded : builder.Broadcast(folded, type.lanes);
  }
  if (VPValue* sunk = SinkReverse(recipe, builder)) return sunk;
  if (VPValue* chained = ChainClamp(recipe, builder)) return chained;
  if (recipe.Has(kElementwise)) return ApplyRules(recipe, builder);
  return recipe.num_operands() == 1 ? SimplifyAcrossLanes(recipe, builder) : nullptr;
}

// A loop phi that never changes, with the `resume`s of it.
bool RemoveConstantPhi(VPLoopPhiRecipe& phi) {
  auto sets_it = [&](const VPRecipe* user) {
    return user->Is(Opcode::kExitIf) &&
           llvm::is_contained(user->operands().drop_front(), phi.result());
  };
  if ((phi.next() != phi.result() && phi.next() != phi.start()) ||
      llvm::any_of(phi.result()->users(), sets_it))
    return false;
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
  const VPRecipe* inner = recipe.num_operands() == 2   ? recipe.operand(0)->def()
                          : recipe.Is(Opcode::kSelect) ? recipe.operand(2)->def()
                                                       : nullptr;
  return llvm::any_of(recipe.operands(), is_phi) ||
         (inner && llvm::any_of(inner->operands(), is_phi));
}

// A reduction needs its step even if that comes to a constant, as `any | true` does.
bool BreaksReduction(const VPRecipe& step, const VPValue* simpler) {
  return llvm::any_of(step.result()->users(), [&](const VPRecipe* user) {
    return user->HasAttr(Attr::kCombiner) && isa<VPLoopPhiRecipe>(user) &&
           user->result()->type().IsScalar() && simpler != user->result() &&
           llvm::is_contained(step.operands(), user->result());
  });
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
  if (!simpler || simpler->type() != recipe.result()->type() || BreaksReduction(recipe, simpler))
    return drops_mask;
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
