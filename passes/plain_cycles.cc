#include "passes/plain_cycles.h"

#include "passes/rewriting.h"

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
