#include "passes/normalize/narrow_widths.h"

#include <map>

#include "llvm/IR/Intrinsics.h"
#include "passes/cleanup/remove_dead_recipes.h"
#include "passes/cleanup/simplify.h"
#include "passes/support/rewriting.h"
#include "vplan/analysis/knots.h"
#include "vplan/analysis/ranges.h"
#include "vplan/analysis/shapes.h"
#include "vplan/ir/builder.h"
#include "vplan/ir/combiner.h"
#include "vplan/ir/skeleton.h"

namespace vplan {
namespace {

constexpr unsigned kWidths[] = {8, 16, 32};

bool MovesLanes(const VPRecipe& recipe) {
  return recipe.Is(Opcode::kShuffle) || recipe.Is(Opcode::kConcat) || recipe.Is(Opcode::kSlice);
}

// Whether the low bits of the result depend on the low bits of the operands alone.
bool IsModular(const VPRecipe& recipe) {
  return llvm::is_contained({Opcode::kAdd, Opcode::kSub, Opcode::kMul, Opcode::kAnd, Opcode::kOr,
                             Opcode::kXor, Opcode::kSelect},
                            recipe.opcode()) ||
         MovesLanes(recipe);
}

// Works on a vector loop before it is widened, or on the vectors of a plan that has no such loop.
class Narrower {
 public:
  explicit Narrower(VPRegionBlock& loop) : loop_(loop), ranges_(loop.plan()), shapes_(loop) {}

  bool Run() {
    const auto recipes = RecipesIn(loop_);
    // A serial cycle gains nothing, and its recipes were scheduled as they stand.
    llvm::DenseSet<const VPRecipe*> serial;
    for (VPLoopPhiRecipe* phi : loop_.LoopPhis()) {
      if (phi->role() == Role::kSerial) serial.insert_range(Knot(*phi).recipes());
    }
    for (const VPRecipe* recipe : llvm::reverse(recipes)) {
      if (recipe->num_results() == 1) needed_[recipe->result()] = BitsUsed(*recipe->result());
    }
    for (VPRecipe* recipe : recipes) {
      if (recipe->num_results() != 1 || !Varies(recipe->result()) || serial.contains(recipe))
        continue;
      VPValue* result = recipe->result();
      BoundLimits(*recipe);
      // Once a limit is bounded, all that follows from it has a shorter range.
      if (!limits_.empty()) ranges_.Update(*recipe);
      VPValue* replacement = Narrow(*recipe);
      if (!replacement) continue;
      if (replacement->scalar_type()->isIntegerTy()) ranges_.Set(replacement, ranges_.Of(result));
      varying_.insert(replacement);
      result->ReplaceAllUsesWith(replacement);
    }
    if (varying_.empty()) return !limits_.empty();
    // Bits that nothing needs are arbitrary now, so no flag may speak of them.
    for (VPRecipe* recipe : recipes) {
      if (recipe->num_results() != 1 || !recipe->Has(kElementwise)) continue;
      if (recipe->Is(Opcode::kTrunc) || recipe->Is(Opcode::kAnd) ||
          Needed(recipe->result()) < recipe->result()->bits()) {
        recipe->DropFlags(kPoisonFlags);
      }
    }
    return true;
  }

 private:
  unsigned Needed(const VPValue* value) const { return needed_.lookup_or(value, value->bits()); }

  // How many low bits of `value` its users look at.
  unsigned BitsUsed(const VPValue& value) const {
    unsigned used = 0;
    for (const VPUse& use : value.uses()) used = std::max(used, BitsUsed(*use.recipe(), use.index));
    return std::min(used, value.bits());
  }

  unsigned BitsUsed(const VPRecipe& user, unsigned index) const {
    constexpr unsigned kAll = ~0U;
    if (!(user.Has(kElementwise) || MovesLanes(user)) || !needed_.contains(user.result()))
      return kAll;
    const unsigned needed = Needed(user.result());
    const llvm::APInt* constant = AsInteger(user.inputs().back());
    if (user.Is(Opcode::kAnd) && constant) return std::min(needed, constant->getActiveBits());
    if (user.Is(Opcode::kSelect) && index == 0) return kAll;
    if (IsModular(user) || user.Is(Opcode::kTrunc) || IsExtension(user.result())) return needed;
    if (user.Is(Opcode::kShl) && index == 0) return needed;
    if ((user.Is(Opcode::kLShr) || user.Is(Opcode::kAShr)) && constant) {
      return needed + constant->getLimitedValue(user.result()->bits());
    }
    return kAll;
  }

  bool Varies(const VPValue* value) const {
    if (!loop_.IsLoop()) {
      return value->type().IsVector() && !DefinedBy(value, Opcode::kBroadcast) &&
             !DefinedBy(value, Opcode::kBuild);
    }
    return !shapes_.IsUniform(value) || varying_.contains(value);
  }

  // A field that is extended to the size of its record never leaves its place, so narrowing it
  // would add shuffles.
  static bool FillsRecord(const VPValue* value) {
    const VPRecipe* extension = DefinedBy(value, Opcode::kZExt);
    const VPRecipe* load = extension ? DefinedBy(extension->operand(0), Opcode::kLoad) : nullptr;
    return load && load->Get(Attr::kFields) * load->result()->bits() == value->bits();
  }

  bool IsFreeToTruncate(const VPValue* value, unsigned width) const {
    if (FillsRecord(value)) return false;
    return !Varies(value) || DefinedBy<VPInductionRecipe>(value) ||
           (IsExtension(value) && value->def()->operand(0)->bits() <= width);
  }

  VPValue* Truncate(VPValue* value, unsigned width, VPBuilder& builder) {
    llvm::Type* type = builder.plan().IntType(width);
    if (IsExtension(value)) {
      return builder.Resize(value->def()->operand(0), type, value->def()->Is(Opcode::kSExt));
    }
    if (value->type().IsVector() && !Varies(value)) {
      auto lanes = llvm::to_vector(value->def()->operands());
      for (VPValue*& lane : lanes) lane = builder.Resize(lane, type, false);
      return builder.Value(value->def()->opcode(), lanes, value->type().With(type));
    }
    const auto* induction = DefinedBy<VPInductionRecipe>(value);
    if (!induction) return builder.Resize(value, type, false);
    VPValue* start = builder.Resize(induction->start(), type, false);
    return builder.Induction(start, builder.Resize(induction->step(), type, false),
                             induction->index());
  }

  // Narrowing pays if it leaves fewer conversions than it found.
  bool Pays(const VPRecipe& recipe, llvm::ArrayRef<VPValue*> operands, unsigned width) const {
    const auto wide = llvm::count_if(
        operands, [&](const VPValue* operand) { return !IsFreeToTruncate(operand, width); });
    auto is_narrow = [&](const VPValue* operand) {
      return Varies(operand) && IsExtension(operand) && IsFreeToTruncate(operand, width);
    };
    return wide == 0 || (wide == 1 && recipe.result()->bits() > width &&
                         Needed(recipe.result()) <= width && llvm::any_of(operands, is_narrow));
  }

  // A limit that is handed in may be of any size, and so then may what it clamps. But a ceiling
  // above all values can be lowered, and one far below them is absurd enough for a guard. So for a
  // floor.
  void BoundLimit(VPRecipe& user, unsigned index, const VPValue* value, bool is_ceiling) {
    constexpr unsigned kLimitBits = 14;
    VPValue* limit = user.operand(index);
    const bool is_handed_in =
        limit->def() ? limit->def()->parent() == loop_.plan().entry() : isa<VPExternalDef>(limit);
    if (!is_handed_in || ranges_.FitsSigned(limit, 16) || !IsExtension(value) || !Varies(value) ||
        !ranges_.FitsSigned(value, kLimitBits))
      return;
    const std::optional<Skeleton> skeleton = Skeleton::Of(loop_.plan());
    if (!skeleton) return;
    VPBuilder guards = skeleton->InGuards();
    VPValue* least = guards.Int(limit, llvm::minIntN(kLimitBits));
    VPValue* most = guards.Int(limit, llvm::maxIntN(kLimitBits));
    VPValue*& bounded = limits_[{limit, is_ceiling}];
    if (!bounded) {
      skeleton->Require(
          is_ceiling ? guards.Compare(Predicate::kSge, limit, least)
                     : guards.Compare(Predicate::kSle, limit, most),
          "the limit of a clamp (" + PositionOf(user) + ") is not far beyond all values");
      bounded =
          guards.Combine(Combiner::kSMax, guards.Combine(Combiner::kSMin, limit, most), least);
      ranges_.Set(bounded, {*AsInteger(least), *AsInteger(most) + 1});
    }
    user.SetOperand(index, bounded);
  }

  // In `min(x, limit)`, and in `x > limit ? limit : y`.
  void BoundLimits(VPRecipe& recipe) {
    const std::optional<Combiner> combiner = CombinerOf(recipe);
    const bool clamps = combiner == Combiner::kSMin || combiner == Combiner::kSMax;
    const auto predicate = recipe.Get<Predicate>(Attr::kPredicate);
    if (!clamps && !(recipe.Is(Opcode::kICmp) && predicate >= Predicate::kSgt)) return;
    const unsigned side = Varies(recipe.operand(0)) ? 1 : 0;
    const VPValue* value = recipe.operand(1 - side);
    if (clamps) return BoundLimit(recipe, side, value, combiner == Combiner::kSMin);
    const bool holds_above =
        (predicate == Predicate::kSgt || predicate == Predicate::kSge) == (side == 1);
    for (VPRecipe* select : llvm::to_vector(recipe.result()->users())) {
      for (const unsigned arm : {1, 2}) {
        if (select->Is(Opcode::kSelect) && select->operand(arm) == recipe.operand(side))
          BoundLimit(*select, arm, value, holds_above == (arm == 1));
      }
    }
  }

  // An invariant that lies beyond all the values that it is compared with may as well lie just
  // beyond them, where it fits their lanes.
  void ClampThreshold(VPRecipe& compare, VPBuilder& builder) {
    const unsigned index = Varies(compare.operand(0)) ? 1 : 0;
    VPValue* threshold = compare.operand(index);
    const VPValue* value = compare.operand(1 - index);
    const VPRecipe* splat = DefinedBy(threshold, Opcode::kBroadcast);
    if (Varies(threshold) || !IsExtension(value) || (!splat && !threshold->type().IsScalar()))
      return;
    const unsigned bits = value->def()->operand(0)->bits();
    const llvm::ConstantRange range = ranges_.Of(value);
    const llvm::ConstantRange wider =
        llvm::ConstantRange::getNonEmpty(range.getSignedMin() - 1, range.getSignedMax() + 2);
    const auto predicate = compare.Get<Predicate>(Attr::kPredicate);
    const bool is_unsigned = predicate >= Predicate::kUgt && predicate <= Predicate::kUle;
    if (bits < 8 || wider.getMinSignedBits() > bits || ranges_.FitsSigned(threshold, bits) ||
        ranges_.FitsUnsigned(threshold, bits) || (is_unsigned && !range.isAllNonNegative()))
      return;
    VPValue* clamped = splat ? splat->operand(0) : threshold;
    clamped = builder.Intrinsic(is_unsigned ? llvm::Intrinsic::umin : llvm::Intrinsic::smin,
                                {clamped, builder.plan().GetInt(wider.getSignedMax())});
    if (!is_unsigned) {
      clamped = builder.Intrinsic(llvm::Intrinsic::smax,
                                  {clamped, builder.plan().GetInt(wider.getSignedMin())});
    }
    if (splat) clamped = builder.Broadcast(clamped, threshold->type().lanes);
    ranges_.Set(clamped, wider);
    compare.SetOperand(index, clamped);
    compare.DropFlags(kSameSign);
  }

  VPValue* Narrow(VPRecipe& recipe) {
    VPBuilder builder = VPBuilder::Before(&recipe);
    if (recipe.Is(Opcode::kTrunc)) {
      VPValue* source = recipe.operand(0);
      if (!DefinedBy<VPInductionRecipe>(source)) return nullptr;
      return Truncate(source, recipe.result()->bits(), builder);
    }
    // A division that is safe at its own width need not be at a narrower one.
    if (!(recipe.Has(kElementwise) || MovesLanes(recipe)) || recipe.mask() ||
        recipe.HasFlags(kSafe))
      return nullptr;
    if (recipe.Is(Opcode::kICmp)) ClampThreshold(recipe, builder);
    auto operands = recipe.inputs().drop_front(recipe.Is(Opcode::kSelect));
    if (recipe.Get(Attr::kIntrinsic) == llvm::Intrinsic::abs) operands = operands.take_front();
    if (!operands.front()->scalar_type()->isIntegerTy()) return nullptr;
    for (const unsigned width : kWidths) {
      if (width >= operands.front()->bits()) break;
      if (!Pays(recipe, operands, width)) continue;
      if (VPValue* narrow = NarrowTo(recipe, operands, width, builder)) return narrow;
    }
    return nullptr;
  }

  VPValue* NarrowTo(VPRecipe& recipe, llvm::ArrayRef<VPValue*> operands, unsigned width,
                    VPBuilder& builder) {
    VPValue* result = recipe.result();
    const bool all_unsigned =
        llvm::all_of(operands, [&](VPValue* v) { return ranges_.FitsUnsigned(v, width); });
    const bool all_signed =
        llvm::all_of(operands, [&](VPValue* v) { return ranges_.FitsSigned(v, width); });
    auto emit = [&](Opcode opcode, llvm::Type* type) {
      auto inputs = llvm::to_vector<3>(recipe.inputs());
      for (VPValue*& input : inputs) {
        if (input->scalar_type() == operands.front()->scalar_type())
          input = Truncate(input, width, builder);
      }
      if (MovesLanes(recipe))
        return builder.Insert(recipe.CloneWith(inputs, result->type().With(type)));
      return builder.Create(opcode, inputs, result->type().With(type));
    };
    if (recipe.Is(Opcode::kICmp)) {
      if (!all_unsigned && !all_signed) return nullptr;
      auto predicate = recipe.Get<Predicate>(Attr::kPredicate);
      if (!all_signed && predicate >= Predicate::kSgt) {
        constexpr int kToUnsigned =
            static_cast<int>(Predicate::kUgt) - static_cast<int>(Predicate::kSgt);
        predicate = static_cast<Predicate>(static_cast<int>(predicate) + kToUnsigned);
      }
      VPRecipe* compare = emit(Opcode::kICmp, result->scalar_type());
      compare->Set(Attr::kPredicate, predicate);
      return compare->result();
    }
    if (recipe.Is(Opcode::kSIToFP) || recipe.Is(Opcode::kUIToFP)) {
      const bool fits = all_signed && (all_unsigned || recipe.Is(Opcode::kSIToFP));
      return fits && width == 32 ? emit(Opcode::kSIToFP, result->scalar_type())->result() : nullptr;
    }
    if (recipe.Has(kCast) || !result->scalar_type()->isIntegerTy()) return nullptr;

    const bool fits_unsigned = ranges_.FitsUnsigned(result, width);
    const bool fits_signed = ranges_.FitsSigned(result, width);
    if (!fits_unsigned && !fits_signed && Needed(result) > width) return nullptr;
    const auto operation = NarrowOperation(recipe, width, all_unsigned, all_signed);
    if (!operation) return nullptr;
    VPRecipe* narrow = emit(operation->first, builder.plan().IntType(width));
    if (operation->second) narrow->Set(Attr::kIntrinsic, operation->second);
    if (operation->second == llvm::Intrinsic::abs)
      narrow->SetOperand(1, builder.plan().GetBool(false));
    // Where nothing is lost, say so: the search for dot products goes by these flags.
    const bool is_exact =
        Needed(result) == result->bits() &&
        llvm::is_contained({Opcode::kAdd, Opcode::kSub, Opcode::kMul}, recipe.opcode());
    if (is_exact && all_signed && fits_signed) narrow->set_flags(kNsw);
    if (is_exact && all_unsigned && fits_unsigned) narrow->set_flags(narrow->flags() | kNuw);
    return builder.Resize(narrow->result(), result->scalar_type(), fits_signed && !fits_unsigned);
  }

  // The opcode and intrinsic that give the low `width` bits of the result from those of the
  // operands.
  std::optional<std::pair<Opcode, unsigned>> NarrowOperation(const VPRecipe& recipe, unsigned width,
                                                             bool all_unsigned,
                                                             bool all_signed) const {
    auto when = [](bool holds, Opcode opcode, unsigned intrinsic = 0) {
      return holds ? std::optional(std::pair(opcode, intrinsic)) : std::nullopt;
    };
    if (IsModular(recipe)) return when(true, recipe.opcode());
    switch (recipe.opcode()) {
      case Opcode::kShl:
      case Opcode::kLShr:
      case Opcode::kAShr: {
        const uint64_t amount = ranges_.Of(recipe.operand(1)).getUnsignedMax().getLimitedValue();
        if (amount >= width) return std::nullopt;
        if (recipe.Is(Opcode::kShl)) return when(true, Opcode::kShl);
        const unsigned reach = Needed(recipe.result()) + amount;
        if (reach <= width || ranges_.FitsUnsigned(recipe.operand(0), width))
          return when(true, Opcode::kLShr);
        const bool sees_only_sign = recipe.Is(Opcode::kAShr) || reach <= recipe.result()->bits();
        return when(sees_only_sign && ranges_.FitsSigned(recipe.operand(0), width), Opcode::kAShr);
      }
      case Opcode::kUDiv:
      case Opcode::kURem:
        return when(all_unsigned, recipe.opcode());
      case Opcode::kSDiv:
      case Opcode::kSRem:
        return when(all_signed && !recipe.MayTrap(), recipe.opcode());
      case Opcode::kIntrinsic:
        break;
      default:
        return std::nullopt;
    }
    const unsigned id = recipe.Get(Attr::kIntrinsic);
    switch (id) {
      case llvm::Intrinsic::smin:
        return when(all_signed || all_unsigned, Opcode::kIntrinsic,
                    all_signed ? id : llvm::Intrinsic::umin);
      case llvm::Intrinsic::smax:
        return when(all_signed || all_unsigned, Opcode::kIntrinsic,
                    all_signed ? id : llvm::Intrinsic::umax);
      case llvm::Intrinsic::umin:
      case llvm::Intrinsic::umax:
        return when(all_signed || all_unsigned, Opcode::kIntrinsic, id);
      case llvm::Intrinsic::usub_sat:
        return when(all_unsigned, Opcode::kIntrinsic, id);
      case llvm::Intrinsic::abs:
        return when(all_signed, Opcode::kIntrinsic, id);
      default:
        return std::nullopt;
    }
  }

  VPRegionBlock& loop_;
  Ranges ranges_;
  const Shapes shapes_;
  llvm::DenseMap<const VPValue*, unsigned> needed_;
  std::map<std::pair<const VPValue*, bool>, VPValue*> limits_;  // By whether they are ceilings.
  llvm::DenseSet<const VPValue*> varying_;  // The replacements, which `shapes_` does not know.
};

// Carries a value to the next iteration as it was before it was extended.
bool NarrowPrevious(VPLoopPhiRecipe& phi, const Section& section, const Ranges& ranges) {
  if (phi.role() != Role::kPrevious || !IsExtension(phi.next()) ||
      phi.next()->def()->parent() != phi.parent() || !Knot(phi).recipes().empty())
    return false;
  VPValue* wide = phi.next();
  VPValue* narrow = wide->def()->operand(0);
  const bool is_signed = wide->def()->Is(Opcode::kSExt);
  const VPValue* initial = section.InitialValue(phi);
  if (narrow->bits() == 1 || !(is_signed ? ranges.FitsSigned(initial, narrow->bits())
                                         : ranges.FitsUnsigned(initial, narrow->bits())))
    return false;
  VPBuilder before = VPBuilder::AtEnd(section.loop->preheader()).From(phi);
  VPLoopPhiRecipe* carried = PhiLike(phi, before.Resize(phi.start(), narrow->scalar_type(), false));
  carried->Set(Attr::kRole, Role::kPrevious);
  carried->SetNext(narrow);
  ReplaceResumes(phi, [&](VPBuilder& after) {
    return after.Resize(ResumeOf(carried->result(), after), wide->scalar_type(), is_signed);
  });
  phi.ReplaceWith(
      VPBuilder::After(wide->def()).Resize(carried->result(), wide->scalar_type(), is_signed));
  return true;
}

bool NarrowPreviousValues(VPRegionBlock& loop) {
  const std::optional<Section> section = Section::Around(loop);
  auto is_previous = [](const VPLoopPhiRecipe* phi) { return phi->role() == Role::kPrevious; };
  if (!section || llvm::none_of(loop.LoopPhis(), is_previous)) return false;
  const Ranges ranges(loop.plan());
  bool changed = false;
  // One may carry the value of another, which must then come first.
  constexpr int kLongestDelay = 4;
  for (int delay = 0; delay < kLongestDelay; ++delay) {
    bool progress = false;
    for (VPLoopPhiRecipe* phi : loop.LoopPhis()) progress |= NarrowPrevious(*phi, *section, ranges);
    if (!progress) break;
    changed = true;
  }
  return changed;
}

}  // namespace

PassResult NarrowWidths(VPlan& plan, const PassContext& context) {
  bool changed = false;
  for (VPRegionBlock* loop : plan.VectorLoops()) {
    changed |= Narrower(*loop).Run();
    if (!NarrowPreviousValues(*loop)) continue;
    (void)Simplify(plan, context);
    Narrower(*loop).Run();
    changed = true;
  }
  if (plan.VectorLoops().empty() && plan.info().phase == Phase::kVector)
    changed = Narrower(plan.root()).Run();
  if (changed) (void)RemoveDeadRecipes(plan, context);
  return PassResult::Changed(changed);
}

}  // namespace vplan
