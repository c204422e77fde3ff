#include "passes/normalize/find_inductions.h"

#include "llvm/IR/Constants.h"
#include "llvm/IR/Intrinsics.h"
#include "passes/cleanup/remove_dead_recipes.h"
#include "passes/support/polynomial_expander.h"

namespace vplan {
namespace {

constexpr int kMaxRounds = 4;

bool HoistInvariants(const Skeleton& skeleton) {
  auto is_ready = [&](const VPValue* value) {
    if (!value->def()) return isa<VPExternalDef>(value);
    const VPBlock* block = value->def()->parent();
    return block == skeleton.guards() || block == block->plan().entry();
  };
  bool changed = false;
  for (VPRecipe* recipe : RecipesIn(*skeleton.loop)) {
    if (!recipe->Has(kElementwise) || !recipe->IsPure()) continue;
    if (!llvm::all_of(recipe->operands(), is_ready)) continue;
    recipe->MoveToEnd(skeleton.guards());
    changed = true;
  }
  return changed;
}

// LLVM leaves `wide = phi(zext start, zext next)` beside `narrow = phi(start, next)`.
bool ReplaceCastPhis(const Skeleton& skeleton) {
  bool changed = false;
  for (VPLoopPhiRecipe* phi : skeleton.loop->LoopPhis()) {
    const VPRecipe* cast = phi->next()->def();
    if (!cast || !(cast->Is(Opcode::kZExt) || cast->Is(Opcode::kSExt))) continue;
    for (VPRecipe* user : cast->operand(0)->users()) {
      auto* narrow = dyn_cast<VPLoopPhiRecipe>(user);
      if (!narrow || narrow->parent() != phi->parent()) continue;
      VPValue* start = skeleton.InitialValue(*phi);
      VPValue* narrow_start = skeleton.InitialValue(*narrow);
      auto extend = [&](VPBuilder builder, VPValue* value) {
        return builder.Cast(cast->opcode(), value, start->scalar_type());
      };
      const bool starts_alike =
          DefinedBy(start, cast->opcode())
              ? start->def()->operand(0) == narrow_start
              : AsInteger(narrow_start) && extend(skeleton.InGuards(), narrow_start) == start;
      VPRecipe* handed_on = skeleton.HandedOn(phi->result());
      const VPRecipe* narrow_handed_on = skeleton.HandedOn(narrow->result());
      if (!starts_alike || !handed_on || !narrow_handed_on) continue;
      handed_on->ReplaceWith(
          extend(VPBuilder::AtStart(skeleton.tail()), narrow_handed_on->result()));
      phi->result()->ReplaceUsesIf(
          extend(VPBuilder::After(phi), narrow->result()),
          [](const VPUse& use) { return !use.recipe()->Is(Opcode::kResume); });
      changed = true;
      break;
    }
  }
  return changed;
}

// Until now nothing needs the index after a loop that leaves its last iteration to the scalar loop.
bool HandOnIndex(const Skeleton& skeleton) {
  VPValue* index = skeleton.loop->canonical_iv();
  if (skeleton.HandedOn(index)) return true;
  VPValue* start = skeleton.loop->iterate()->start();
  if (!DefinedBy(start, Opcode::kPhi) || start->def()->parent() != skeleton.check) return false;
  VPValue* resumed =
      VPBuilder::AtStart(skeleton.loop->exit_block()).Value(Opcode::kResume, index, index->type());
  VPBuilder::AtStart(skeleton.done).Phi({start, resumed});
  return true;
}

struct Step {
  VPValue* value;
  Flags flags = 0;
  VPValue* start = nullptr;  // If not the phi's own.
};

class InductionFinder {
 public:
  InductionFinder(const Skeleton& skeleton, VPRegionBlock& loop)
      : skeleton_(skeleton), loop_(loop), affine_(loop), expander_(affine_, skeleton) {}

  bool Run() {
    llvm::SmallVector<std::pair<VPLoopPhiRecipe*, Step>> found;
    for (VPLoopPhiRecipe* phi : loop_.LoopPhis()) {
      const bool is_float = phi->result()->scalar_type()->isFloatingPointTy();
      const std::optional<Step> step = is_float ? FloatStep(*phi) : IntegerStep(*phi);
      if (step) found.emplace_back(phi, *step);
    }
    for (auto& [phi, step] : found) Replace(*phi, step);
    return !found.empty();
  }

 private:
  bool IsVectorLoop() const { return &loop_ == skeleton_.loop; }
  VPValue* StartOf(const VPLoopPhiRecipe& phi) const {
    return IsVectorLoop() ? skeleton_.InitialValue(phi) : phi.start();
  }
  VPBuilder BeforeLoop() const {
    return IsVectorLoop() ? skeleton_.InGuards() : VPBuilder::AtEnd(loop_.preheader());
  }

  std::optional<Step> IntegerStep(const VPLoopPhiRecipe& phi) {
    const unsigned bits = phi.result()->bits();
    if (bits > kIndexBits) return std::nullopt;
    auto difference = [&](Extension extension) {
      const Polynomial next = affine_.Of(phi.next(), extension);
      return next - affine_.Of(phi.result(), extension);
    };
    const Polynomial step = difference(Extension::kAny);
    if (!affine_.ChangingTerms(step).IsZero()) return LaggingStep(phi);
    VPBuilder builder = BeforeLoop();
    Step result{
        builder.Resize(expander_.Integer(step, builder), builder.plan().IntType(bits), true)};
    if (bits == kIndexBits) return result;

    const VPRecipe* increment = DefinedBy(phi.next(), Opcode::kAdd);
    if (increment && llvm::is_contained(increment->operands(), phi.result())) {
      result.value = increment->operand(increment->operand(0) == phi.result());
      result.flags = increment->flags() & (kNsw | kNuw);
      if (!loop_.Defines(result.value)) return result;
      return std::nullopt;
    }
    if (difference(Extension::kSigned) == affine_.Of(result.value, Extension::kSigned)) {
      result.flags |= kNsw;
    }
    if (difference(Extension::kUnsigned) == affine_.Of(result.value, Extension::kUnsigned)) {
      result.flags |= kNuw;
    }
    return result;
  }

  // LLVM turns the `i` of `for (i = 1; i + 1 < n; ++i)` into the previous value of `i + 1`.
  std::optional<Step> LaggingStep(const VPLoopPhiRecipe& phi) {
    auto stride_as = [&](Extension extension) -> std::optional<Polynomial> {
      const std::optional<AffineForm> next = affine_.AsAffine(affine_.Of(phi.next(), extension));
      if (!next || next->base != affine_.Of(StartOf(phi), extension) + next->stride)
        return std::nullopt;
      return next->stride;
    };
    const std::optional<Polynomial> stride = stride_as(Extension::kAny);
    VPValue* start = StartOf(phi);
    if (!stride) return std::nullopt;
    VPBuilder builder = BeforeLoop();
    const unsigned bits = phi.result()->bits();
    auto expand = [&](const Polynomial& polynomial) {
      return builder.Resize(expander_.Integer(polynomial, builder), builder.plan().IntType(bits),
                            true);
    };
    Step result{expand(*stride)};
    // A computed start may be poison, which in the source spoils only the first iteration.
    if (start->def()) {
      result.start = start->scalar_type()->isPointerTy()
                         ? expander_.Pointer(affine_.Of(start), builder)
                         : expand(affine_.Of(start));
      return result.start ? std::optional(result) : std::nullopt;
    }
    for (const auto& [extension, flag] :
         {std::pair(Extension::kSigned, kNsw), std::pair(Extension::kUnsigned, kNuw)}) {
      if (bits < kIndexBits && stride_as(extension) == affine_.Of(result.value, extension))
        result.flags |= flag;
    }
    return result;
  }

  // Makes sure that an invariant is in none of `classes`. False if it is a constant in one.
  bool RuleOut(VPValue* number, llvm::FPClassTest classes, std::string why) const {
    if (isa<VPConstant>(number)) return AsReal(number) && !(AsReal(number)->classify() & classes);
    VPBuilder guards = skeleton_.InGuards();
    VPlan& plan = guards.plan();
    VPValue* is_in = guards.Value(
        Opcode::kIntrinsic, {number, plan.GetInt(plan.IntType(32), classes)},
        VPType::Scalar(plan.mask_type()), {{Attr::kIntrinsic, llvm::Intrinsic::is_fpclass}});
    skeleton_.Require(guards.Not(is_in), std::move(why));
    return true;
  }

  // A child loop needs no closed form, so its sums keep their rounding.
  std::optional<Step> FloatStep(const VPLoopPhiRecipe& phi) {
    const VPRecipe* next = phi.next()->def();
    if (!IsVectorLoop() || !next || !(next->Is(Opcode::kFAdd) || next->Is(Opcode::kFSub)) ||
        !(next->HasFlags(kReassoc) || loop_.plan().info().hints.reorder)) {
      return std::nullopt;
    }
    const unsigned side = next->Is(Opcode::kFAdd) && next->operand(1) == phi.result();
    VPValue* step = next->operand(1 - side);
    if (next->operand(side) != phi.result() || loop_.Defines(step)) return std::nullopt;
    // Else the first value, start + 0 * step, would not be the start.
    step = BeforeLoop().Freeze(step);
    if (!RuleOut(step, llvm::fcInf | llvm::fcNan,
                 "the step of a floating-point counter is finite") ||
        (!next->HasFlags(kNoSignedZeros) &&
         !RuleOut(skeleton_.InitialValue(phi), llvm::fcNegZero,
                  "a floating-point counter does not start at -0.0"))) {
      return std::nullopt;
    }
    if (next->Is(Opcode::kFSub)) step = BeforeLoop().Value(Opcode::kFNeg, step, step->type());
    // The first iteration sees the start as it is, even if that is a NaN or infinite.
    return Step{step, (next->flags() & kFastMathFlags & ~kPoisonFlags) | kReassoc};
  }

  void Replace(VPLoopPhiRecipe& phi, const Step& step) {
    VPValue* start = step.start ? step.start : StartOf(phi);
    auto at = [&](VPBuilder builder, VPValue* index, Flags flags) {
      VPValue* value = builder.From(phi).Induction(start, step.value, index);
      if (value == start) return value;
      value->def()->set_flags(flags);
      value->def()->result()->set_name(phi.result()->name());
      return value;
    };
    if (VPRecipe* handed_on = IsVectorLoop() ? skeleton_.HandedOn(phi.result()) : nullptr) {
      VPValue* index = skeleton_.HandedOn(loop_.canonical_iv())->result();
      handed_on->ReplaceWith(
          at(VPBuilder::AtStart(skeleton_.tail()), index, step.flags & kFastMathFlags));
    }
    phi.result()->ReplaceUsesIf(
        at(VPBuilder::After(&phi), loop_.canonical_iv(), step.flags),
        [](const VPUse& use) { return !use.recipe()->Is(Opcode::kResume); });
  }

  const Skeleton& skeleton_;
  VPRegionBlock& loop_;
  AffineAnalysis affine_;
  PolynomialExpander expander_;
};

}  // namespace

PassResult FindInductions(const Skeleton& skeleton, const PassContext& context) {
  if (!HandOnIndex(skeleton)) return PassResult::Unchanged();
  bool changed = HoistInvariants(skeleton);
  changed |= ReplaceCastPhis(skeleton);
  for (VPRegionBlock* loop : LoopsIn(*skeleton.loop)) {
    // A phi may trail one that has just been replaced.
    for (int round = 0; round < kMaxRounds && InductionFinder(skeleton, *loop).Run(); ++round) {
      (void)RemoveDeadRecipes(skeleton.plan(), context);
      changed = true;
    }
  }
  changed |= RemoveDeadRecipes(skeleton.plan(), context).changed();
  return PassResult::Changed(changed);
}

}  // namespace vplan
