#include "passes/recurrences/scans.h"

#include "passes/recurrences/choices.h"
#include "passes/recurrences/clamped_sums.h"
#include "passes/recurrences/reductions.h"
#include "passes/support/rewriting.h"
#include "vplan/analysis/affine.h"
#include "vplan/analysis/ranges.h"
#include "vplan/ir/combiner.h"
#include "vplan/ir/pattern.h"
#include "vplan/ir/skeleton.h"

namespace vplan {
namespace {

// Hands the uses of the old next value to `step`, so that the old cycle serves only its observers.
void SetStep(VPLoopPhiRecipe& phi, VPValue* step, Role role) {
  step->def()->result()->set_name(phi.next()->def()->result()->name());
  phi.next()->ReplaceAllUsesWith(step);
  phi.Set(Attr::kRole, role);
}

// Whether each step of the cycle is `phi * slope + x` in integers. If the slope `may_vary`, it may
// also be a choice between such.
bool IsLinear(const Cycle& cycle, bool may_vary = false) {
  const VPRegionBlock& loop = *cycle.phi().parent()->parent();
  const VPValue* variable = cycle.phi().result();
  may_vary &= variable->bits() >= 8 && variable->scalar_type()->isIntegerTy();
  auto is_slope = [&](const VPValue* value) {
    return may_vary ? !cycle.Contains(value) : !loop.Defines(value);
  };
  return llvm::all_of(cycle.recipes(), [&](const VPRecipe* recipe) {
    switch (recipe->opcode()) {
      case Opcode::kAdd:
      case Opcode::kSub:
        return true;
      case Opcode::kOr:
        return recipe->HasFlags(kDisjoint);
      case Opcode::kMul:
        return llvm::any_of(recipe->operands(), is_slope);
      case Opcode::kShl:
        return AsInteger(recipe->operand(1)) != nullptr;
      case Opcode::kSelect:
        return may_vary && !cycle.Contains(recipe->operand(0));
      default:
        return false;
    }
  });
}

// Lines are added and scaled part by part.
void FormLinear(const Cycle& cycle) {
  VPLoopPhiRecipe& phi = cycle.phi();
  VPBuilder before = VPBuilder::AtEnd(phi.loop().preheader()).From(phi);
  auto step = [&](const VPRecipe& recipe, ElementOf element_of, VPBuilder& builder) -> Element {
    const Opcode opcode = recipe.Is(Opcode::kOr) ? Opcode::kAdd : recipe.opcode();
    const bool scales = opcode == Opcode::kMul || opcode == Opcode::kShl;
    auto parts_of = [&](VPValue* value) {
      return scales && !cycle.Contains(value) ? Element{value, value} : element_of(value);
    };
    const Element a = parts_of(recipe.operand(0));
    const Element b = parts_of(recipe.operand(1));
    VPBuilder& of_slope = phi.loop().Defines(a[1]) || phi.loop().Defines(b[1]) ? builder : before;
    VPValue* slope = of_slope.Binary(opcode, a[1], b[1]);
    return {builder.Binary(opcode, a[0], b[0]), slope};
  };
  const Element line = BuildElement(cycle, Lines(phi.plan(), phi.result()->scalar_type()), step);
  VPBuilder builder = VPBuilder::Before(phi.next()->def());
  const VPType type = phi.result()->type();
  VPValue* product = builder.Value(Opcode::kMul, {phi.result(), line[1]}, type);
  SetStep(phi, builder.Value(Opcode::kAdd, {product, line[0]}, type), Role::kLinear);
}

std::optional<Accumulation> MatchReorderable(const Cycle& cycle, bool may_restart = false) {
  std::optional<Accumulation> accumulation = MatchAccumulation(cycle, may_restart);
  // A pragma lets clang reorder a reduction, but never a value that the loop goes on to use.
  if (accumulation && accumulation->Rounds() && !(accumulation->flags & kReassoc))
    return std::nullopt;
  // What other flags promise of a step need not hold for a fresh value.
  if (accumulation && accumulation->restarts) accumulation->flags &= kReassoc;
  return accumulation;
}

void FormAccumulation(const Cycle& cycle, const Accumulation& accumulation) {
  VPLoopPhiRecipe& phi = cycle.phi();
  const Segment segment = BuildSegment(cycle, accumulation);
  VPValue* step = BuildStep(phi, accumulation, segment.term);
  if (accumulation.restarts) {
    step = VPBuilder::Before(phi.next()->def())
               .Value(Opcode::kSelect, {segment.restarts, segment.fresh, step}, step->type());
  }
  SetStep(phi, step, Role::kScan);
  phi.Set(Attr::kCombiner, accumulation.combiner);
}

// Lets a number that the value never is stand for "not new", so that one vector carries both.
Choice WithSentinel(const Choice& choice, VPBuilder& builder) {
  if (!choice.value->scalar_type()->isIntegerTy()) return choice;
  VPValue* other = nullptr;
  auto compares = [&](Predicate predicate) {
    return AnyOrder(ICmp(predicate, Exactly(choice.value), Bind(other)));
  };
  if (Match(choice.is_new, Either(compares(Predicate::kNe), Not(compares(Predicate::kEq)))) &&
      other->IsDefinedOutsideLoops()) {
    return {builder.Compare(Predicate::kNe, choice.value, other), choice.value};
  }
  const llvm::ConstantRange range = Ranges(builder.plan()).Of(choice.value);
  if (range.isFullSet()) return choice;
  // Zero is the cheapest to shift in.
  const llvm::APInt zero = llvm::APInt::getZero(range.getBitWidth());
  VPValue* sentinel = builder.plan().GetInt(range.contains(zero) ? range.getUpper() : zero);
  VPValue* term = builder.Select(choice.is_new, choice.value, sentinel);
  return {builder.Compare(Predicate::kNe, term, sentinel), term};
}

// The last position seen is the largest, and a maximum is the cheaper step.
bool FormLatestPosition(VPLoopPhiRecipe& phi, const Choice& choice, VPBuilder& builder) {
  const VPRegionBlock& loop = *phi.parent()->parent();
  const std::optional<Skeleton> skeleton = Skeleton::Of(phi.plan());
  VPValue* initial = skeleton ? skeleton->InitialValue(phi) : nullptr;
  if (!initial || !AsInteger(initial) || !IsFunctionOf(choice.value, loop.canonical_iv(), loop))
    return false;
  AffineAnalysis affine(loop);
  const std::optional<AffineForm> form = affine.AsAffine(affine.Of(choice.value));
  const int64_t stride = form ? form->stride.AsConstant().value_or(0) : 0;
  const llvm::ConstantRange range = Ranges(phi.plan()).Of(choice.value);
  const bool is_signed = AsInteger(initial)->isNegative();
  const llvm::APInt low = is_signed ? range.getSignedMin() : range.getUnsignedMin();
  const llvm::APInt high = is_signed ? range.getSignedMax() : range.getUnsignedMax();
  // A step that wrapped would leave the range.
  if (stride <= 0 || (~(high - low)).ult(stride) ||
      (is_signed ? low.slt(*AsInteger(initial)) : low.ult(*AsInteger(initial)))) {
    return false;
  }
  const Combiner maximum = is_signed ? Combiner::kSMax : Combiner::kUMax;
  VPValue* term = builder.Select(choice.is_new, choice.value, initial);
  SetStep(phi,
          builder.Value(Opcode::kIntrinsic, {phi.result(), term}, term->type(),
                        {{Attr::kIntrinsic, InfoOf(maximum).intrinsic}}),
          Role::kScan);
  phi.Set(Attr::kCombiner, maximum);
  return true;
}

bool FormClampedSum(const Cycle& cycle) {
  VPValue* step = BuildClampedSum(cycle);
  if (!step) return false;
  VPLoopPhiRecipe& phi = cycle.phi();
  SetStep(phi, step, Role::kScan);
  phi.Set(Attr::kCombiner, *CombinerOf(*step->def()));
  phi.set_note("saturating sum");
  return true;
}

// `is_adjacent` says that the phi takes its value from the iteration just before.
bool FormStep(const Cycle& cycle, bool is_adjacent) {
  VPLoopPhiRecipe& phi = cycle.phi();
  const std::optional<Accumulation> accumulation = MatchReorderable(cycle);
  if (IsLinear(cycle) && (!accumulation || accumulation->combiner == Combiner::kMul)) {
    FormLinear(cycle);
  } else if (accumulation) {
    FormAccumulation(cycle, *accumulation);
  } else if (IsChoice(cycle)) {
    const Choice match = BuildChoice(cycle);
    VPBuilder builder = VPBuilder::Before(phi.next()->def());
    if (is_adjacent && FormLatestPosition(phi, match, builder)) return true;
    const Choice choice = WithSentinel(match, builder);
    SetStep(phi,
            builder.Value(Opcode::kSelect, {choice.is_new, choice.value, phi.result()},
                          phi.result()->type()),
            Role::kScan);
  } else if (!is_adjacent) {
    return false;
  } else if (IsLinear(cycle, /*may_vary=*/true)) {
    FormLinear(cycle);
  } else if (const auto segmented = MatchReorderable(cycle, /*may_restart=*/true);
             segmented && phi.result()->bits() >= 8) {
    FormAccumulation(cycle, *segmented);
  } else {
    return FormClampedSum(cycle);
  }
  return true;
}

}  // namespace

bool IsScannable(const Cycle& cycle) { return MatchReorderable(cycle) || IsLinear(cycle); }

bool FormScan(const Knot& knot) {
  auto is_own = [&](const VPRecipe* recipe) {
    return recipe->parent()->parent() == knot.phis().front()->parent()->parent();
  };
  if (knot.recipes().empty() || !llvm::all_of(knot.recipes(), is_own)) return false;
  for (VPLoopPhiRecipe* phi : knot.phis()) {
    const llvm::SmallVector<VPLoopPhiRecipe*, 1> phis = Delays(*phi);
    if (phis.size() != knot.phis().size()) continue;
    const auto delays = llvm::ArrayRef(phis).drop_back();
    for (const VPRecipe* recipe : knot.recipes()) {
      for (const VPValue* operand : recipe->operands()) {
        if (llvm::is_contained(delays, operand->def())) return false;
      }
    }
    // The step is matched as if the distance were one.
    phi->SetNext(phis.front()->next());
    const bool formed = FormStep(Cycle(*phi), delays.empty());
    if (!delays.empty()) phi->SetNext(delays.back()->result());
    if (!formed) return false;
    for (VPLoopPhiRecipe* delay : delays) delay->Set(Attr::kRole, Role::kPrevious);
    return true;
  }
  return false;
}

}  // namespace vplan
