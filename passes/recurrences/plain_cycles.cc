#include "passes/recurrences/plain_cycles.h"

#include "passes/recurrences/elements.h"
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

}  // namespace

bool SplitSegments(const Cycle& cycle) {
  VPLoopPhiRecipe& phi = cycle.phi();
  const VPRegionBlock& loop = *phi.parent()->parent();
  const std::optional<Accumulation> sum = MatchAccumulation(cycle, /*may_restart=*/true);
  auto is_own = [&](const VPRecipe* recipe) { return recipe->parent()->parent() == &loop; };
  if (!loop.iterate() || !sum || !sum->restarts || sum->combiner != Combiner::kAdd ||
      phi.result()->bits() < 8 || !llvm::all_of(cycle.recipes(), is_own))
    return false;
  const Segment segment = BuildSegment(cycle, *sum);
  VPBuilder builder = VPBuilder::Before(phi.next()->def());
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
    VPLoopPhiRecipe* terms = PhiLike(phi, zero);
    total =
        builder.Value(Opcode::kAdd, {terms->result(), builder.Freeze(segment.term)}, zero->type());
    terms->SetNext(total);
  }
  VPLoopPhiRecipe* base = PhiLike(phi, before.Sub(initial, phi.start()));
  base->set_note("segmented sum");
  base->SetNext(builder.Value(Opcode::kSelect,
                              {segment.restarts, builder.Sub(total, segment.fresh), base->result()},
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
