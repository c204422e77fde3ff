#include "passes/recurrences/plain_cycles.h"

#include "passes/support/rewriting.h"
#include "vplan/ir/skeleton.h"

namespace vplan {
namespace {

// How many low bits of its first operand `recipe` passes on, if that is all it does.
std::optional<unsigned> BitsKept(const VPRecipe& recipe) {
  if (recipe.Is(Opcode::kTrunc)) return recipe.result()->bits();
  if (recipe.Is(Opcode::kZExt) || recipe.Is(Opcode::kSExt)) return recipe.operand(0)->bits();
  const llvm::APInt* mask = recipe.Is(Opcode::kAnd) ? AsInteger(recipe.operand(1)) : nullptr;
  return mask && mask->isMask() ? std::optional(mask->getActiveBits()) : std::nullopt;
}

// Whether the low `bits` of its result follow from those of the cycle's values.
bool IsModular(const VPRecipe& recipe, unsigned bits, const Cycle& cycle) {
  switch (recipe.opcode()) {
    case Opcode::kAdd:
    case Opcode::kSub:
    case Opcode::kMul:
    case Opcode::kOr:
    case Opcode::kXor:
      return true;
    case Opcode::kShl:
      return AsInteger(recipe.operand(1)) && AsInteger(recipe.operand(1))->ult(bits);
    case Opcode::kSelect:
      return !cycle.Contains(recipe.operand(0));
    default:
      return BitsKept(recipe) >= bits;
  }
}

// A value of a cycle: the phi plus `term` where `goes_on` is true, else `fresh`. Null stands for a
// part that is never used.
struct Segment {
  VPValue* goes_on;
  VPValue* term;
  VPValue* fresh;
};

bool StartsAfresh(const VPRecipe& recipe, const Cycle& cycle) {
  const auto* select = dyn_cast<VPSelectRecipe>(&recipe);
  return select && cycle.Contains(select->if_true()) != cycle.Contains(select->if_false());
}

bool IsSegmentedSum(const Cycle& cycle) {
  auto adds = [&](const VPRecipe* recipe) {
    return (recipe->Is(Opcode::kAdd) || recipe->Is(Opcode::kSub)) &&
           cycle.Contains(recipe->operand(0)) != cycle.Contains(recipe->operand(1)) &&
           (recipe->Is(Opcode::kAdd) || cycle.Contains(recipe->operand(0)));
  };
  auto fits = [&](const VPRecipe* recipe) {
    return recipe->parent()->parent() == cycle.phi().parent()->parent() &&
           (adds(recipe) || (recipe->Is(Opcode::kSelect) && !cycle.Contains(recipe->operand(0))));
  };
  return cycle.phi().result()->bits() >= 8 && llvm::all_of(cycle.recipes(), fits) &&
         llvm::any_of(cycle.recipes(), adds) &&
         llvm::any_of(cycle.recipes(),
                      [&](const VPRecipe* recipe) { return StartsAfresh(*recipe, cycle); });
}

Segment SegmentOfNext(const Cycle& cycle, VPBuilder& builder) {
  VPlan& plan = builder.plan();
  const VPValue* variable = cycle.phi().result();
  llvm::DenseMap<const VPValue*, Segment> segments = {
      {variable, {plan.GetBool(true), builder.Int(variable, 0), nullptr}}};
  auto segment_of = [&](VPValue* value) {
    return segments.lookup_or(value, Segment{plan.GetBool(false), nullptr, value});
  };
  for (const VPRecipe* recipe : cycle.recipes()) {
    Segment segment;
    if (const auto* select = dyn_cast<VPSelectRecipe>(recipe)) {
      const Segment a = segment_of(select->if_true());
      const Segment b = segment_of(select->if_false());
      auto pick = [&](VPValue* x, VPValue* y) {
        return x && y ? builder.Select(select->condition(), x, y) : x ? x : y;
      };
      segment = {pick(a.goes_on, b.goes_on), pick(a.term, b.term), pick(a.fresh, b.fresh)};
    } else {
      const unsigned side = cycle.Contains(recipe->operand(1));
      segment = segment_of(recipe->operand(side));
      for (VPValue** part : {&segment.term, &segment.fresh}) {
        if (*part) *part = builder.Binary(recipe->opcode(), *part, recipe->operand(1 - side));
      }
    }
    segments[recipe->result()] = segment;
  }
  return segments.at(cycle.phi().next());
}

}  // namespace

bool SplitSegments(const Cycle& cycle) {
  VPLoopPhiRecipe& phi = cycle.phi();
  const VPRegionBlock& loop = *phi.parent()->parent();
  if (!loop.iterate() || !IsSegmentedSum(cycle)) return false;
  VPBuilder builder = VPBuilder::Before(phi.next()->def());
  const Segment segment = SegmentOfNext(cycle, builder);
  VPValue* zero = builder.Int(phi.result(), 0);

  // The running sum, and what it was before the first iteration.
  VPValue* total = nullptr;
  VPValue* initial = zero;
  VPBuilder before = VPBuilder::AtEnd(loop.preheader()).From(phi);
  if (AsInteger(segment.term)) {
    total = builder.Induction(segment.term, segment.term, loop.canonical_iv());
    initial = before.Induction(zero, segment.term, loop.iterate()->start());
  } else {
    // A term that the source does not add may be poison.
    VPLoopPhiRecipe* sum = PhiLike(phi, zero);
    total =
        builder.Value(Opcode::kAdd, {sum->result(), builder.Freeze(segment.term)}, zero->type());
    sum->SetNext(total);
  }
  VPLoopPhiRecipe* base = PhiLike(phi, before.Sub(initial, phi.start()));
  base->set_note("segmented sum");
  base->SetNext(builder.Value(Opcode::kSelect,
                              {segment.goes_on, base->result(), builder.Sub(total, segment.fresh)},
                              zero->type()));
  phi.next()->ReplaceAllUsesWith(builder.Sub(total, base->next()));
  return true;
}

bool NarrowCycle(const Cycle& cycle) {
  VPLoopPhiRecipe& phi = cycle.phi();
  const VPRegionBlock& loop = *phi.parent()->parent();
  // The casts and masks that end the cycle, last first, and the value that they cut.
  llvm::SmallVector<const VPRecipe*, 2> cuts;
  VPValue* uncut = phi.next();
  unsigned bits = uncut->bits();
  while (const std::optional<unsigned> kept = BitsKept(*uncut->def())) {
    bits = std::min(bits, *kept);
    cuts.push_back(uncut->def());
    uncut = uncut->def()->operand(0);
  }
  auto is_modular = [&](const VPRecipe* recipe) {
    return recipe->parent()->parent() == &loop && IsModular(*recipe, bits, cycle);
  };
  if (cuts.empty() || uncut == phi.result() || !loop.iterate() ||
      !llvm::all_of(cycle.recipes(), is_modular)) {
    return false;
  }

  llvm::Type* type = phi.plan().IntType(std::max(8U, llvm::bit_ceil(bits)));
  VPLoopPhiRecipe* narrow =
      PhiLike(phi, VPBuilder::AtEnd(loop.preheader()).From(phi).Resize(phi.start(), type, false));
  llvm::DenseMap<const VPValue*, VPValue*> copies = {{phi.result(), narrow->result()}};
  for (VPRecipe* recipe : cycle.recipes()) {
    VPBuilder builder = VPBuilder::Before(recipe);
    auto in = [&](unsigned index) {
      VPValue* operand = recipe->operand(index);
      return cycle.Contains(operand) ? copies.at(operand) : builder.Resize(operand, type, false);
    };
    VPValue* copy = nullptr;
    if (BitsKept(*recipe)) {
      copy = in(0);
    } else if (recipe->Is(Opcode::kSelect)) {
      VPValue* if_true = in(1);
      copy = builder.Select(recipe->operand(0), if_true, in(2));
    } else {
      VPValue* first = in(0);
      copy = builder.Binary(recipe->HasFlags(kDisjoint) ? Opcode::kAdd : recipe->opcode(), first,
                            in(1));
    }
    copies[recipe->result()] = copy;
  }
  narrow->SetNext(copies.at(uncut));

  auto cut = [&](VPValue* value, VPBuilder& builder) {
    value = builder.Resize(value, uncut->scalar_type(), false);
    for (const VPRecipe* step : llvm::reverse(cuts)) {
      value = step->Has(kCast) ? builder.Cast(step->opcode(), value, step->result()->scalar_type())
                               : builder.Binary(Opcode::kAnd, value, step->operand(1));
    }
    return value;
  };
  ReplaceResumes(phi, [&](VPBuilder& after) {
    // The start may have high bits, which only an iteration clears.
    VPValue* ran = after.Compare(Predicate::kNe, ResumeOf(loop.canonical_iv(), after),
                                 loop.iterate()->start());
    return after.Select(ran, cut(ResumeOf(narrow->result(), after), after), phi.start());
  });
  VPBuilder builder = VPBuilder::Before(phi.next()->def());
  phi.next()->ReplaceAllUsesWith(cut(narrow->next(), builder));
  return true;
}

bool AlternateSign(const Cycle& cycle) {
  VPLoopPhiRecipe& phi = cycle.phi();
  const std::optional<Skeleton> skeleton = Skeleton::Of(phi.plan());
  if (!skeleton || cycle.recipes().size() != 1 || !cycle.recipes().front()->Is(Opcode::kFNeg))
    return false;
  VPValue* even = skeleton->InitialValue(phi);
  VPValue* odd = skeleton->InGuards().Value(Opcode::kFNeg, even, even->type());
  auto in_iteration = [&](VPValue* index, VPBuilder& builder) {
    // Lanes of the number's own width suit its select best.
    VPValue* count =
        builder.Induction(phi.plan().GetInt(phi.plan().IntType(even->bits()), 0),
                          phi.plan().GetInt(phi.plan().IntType(even->bits()), 1), index);
    VPValue* parity = builder.Binary(Opcode::kAnd, count, builder.Int(count, 1));
    return builder.Select(builder.Compare(Predicate::kEq, parity, builder.Int(count, 0)), even,
                          odd);
  };
  VPValue* index = skeleton->loop->canonical_iv();
  ReplaceResumes(phi,
                 [&](VPBuilder& after) { return in_iteration(ResumeOf(index, after), after); });
  VPBuilder header = VPBuilder::After(&phi);
  phi.ReplaceWith(in_iteration(index, header));
  return true;
}

bool OffsetPointer(const Cycle& cycle) {
  VPLoopPhiRecipe& phi = cycle.phi();
  VPRecipe& step = *cycle.recipes().back();
  if (cycle.recipes().size() != 1 || !step.Is(Opcode::kGep) ||
      step.parent()->parent() != phi.parent()->parent())
    return false;
  VPBuilder builder = VPBuilder::Before(&step);
  VPLoopPhiRecipe* offset = PhiLike(phi, builder.Index(0));
  const int64_t scale = step.Get(Attr::kScale);
  offset->SetNext(
      builder.Value(Opcode::kAdd, {offset->result(), step.operand(1)}, offset->result()->type()));
  ReplaceResumes(phi, [&](VPBuilder& after) {
    return after.Gep(phi.start(), ResumeOf(offset->result(), after), scale);
  });
  step.ReplaceWith(builder.Gep(phi.start(), offset->next(), scale));
  phi.ReplaceWith(VPBuilder::After(&phi).Gep(phi.start(), offset->result(), scale));
  return true;
}

}  // namespace vplan
