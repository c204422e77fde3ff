#include "passes/lower/materialize.h"

#include "passes/support/open_blocks.h"
#include "vplan/ir/builder.h"

namespace vplan {
namespace {

// What the canonical induction variable gains in an iteration.
llvm::ElementCount StepOf(const VPRegionBlock& loop) {
  return loop.loop().widened ? loop.loop().lanes() : llvm::ElementCount::getFixed(1);
}

VPValue* FirstIndexOf(const VPRegionBlock& loop) {
  return loop.iterate() ? loop.iterate()->start() : loop.plan().GetIndex(0);
}

VPValue* VectorTripCount(const VPRegionBlock& loop) {
  VPBuilder builder = VPBuilder::AtEnd(loop.preheader()).From(*loop.iterate());
  const llvm::ElementCount lanes = loop.loop().lanes();
  VPValue* step = builder.Count(lanes);
  VPValue* start = loop.iterate()->start();
  VPValue* count = builder.Sub(loop.iterate()->limit(), start);
  if (loop.loop().folded) count = builder.Add(count, builder.Sub(step, builder.Index(1)));
  if (lanes.isFixed() && llvm::isPowerOf2_64(lanes.getFixedValue())) {
    count = builder.Binary(Opcode::kAnd, count, builder.Sub(builder.Index(0), step));
  } else {
    count = builder.Sub(count, builder.Binary(Opcode::kURem, count, step));
  }
  return builder.Add(start, count);
}

void MaterializeSymbols(const VPRegionBlock& loop) {
  VPSymbolicValue* trip_count = loop.vector_trip_count();
  trip_count->Materialize(trip_count->HasUses() ? VectorTripCount(loop) : nullptr);
  VPBuilder builder = VPBuilder::AtStart(loop.plan().entry());
  for (auto [value, count] :
       {std::pair(loop.vf(), loop.loop().vf), std::pair(loop.vf_times_uf(), loop.loop().lanes())}) {
    value->Materialize(value->HasUses() ? builder.Count(count) : nullptr);
  }
}

// start + index * step, in any form.
class Progression {
 public:
  explicit Progression(const VPRecipe& recipe) : flags_(recipe.flags() & kFastMathFlags) {
    const auto* induction = dyn_cast<VPInductionRecipe>(&recipe);
    start_ = induction ? induction->start() : recipe.plan().GetIndex(0);
    step_ = induction ? induction->step() : recipe.plan().GetIndex(1);
  }

  VPValue* At(VPBuilder& builder, VPValue* index) const { return Advance(builder, start_, index); }

  VPValue* Advance(VPBuilder& builder, VPValue* from, VPValue* steps) const {
    if (IsFloat()) {
      steps = builder.Cast(Opcode::kSIToFP, steps, step_->scalar_type());
      return builder.Binary(Opcode::kFAdd, from,
                            builder.Binary(Opcode::kFMul, steps, step_, flags_), flags_);
    }
    steps = builder.Resize(steps, step_->scalar_type(), false);
    // Poison in the step spares index 0.
    VPValue* step = builder.Freeze(step_);
    if (!IsPointer()) return builder.Add(from, builder.Mul(steps, step));
    const llvm::APInt* bytes = AsInteger(step_);
    return bytes && bytes->isStrictlyPositive() ? builder.Gep(from, steps, bytes->getSExtValue())
                                                : builder.Gep(from, builder.Mul(steps, step));
  }

  // The vector whose first lane is at `index`.
  VPValue* From(VPBuilder& builder, VPValue* index, llvm::ElementCount lanes) const {
    llvm::Type* type = IsFloat() ? index->scalar_type() : step_->scalar_type();
    VPValue* offsets = builder.Value(Opcode::kStepVector, {}, VPType::Vector(type, lanes));
    return IsFloat() ? At(builder, builder.Add(offsets, index))
                     : Advance(builder, At(builder, index), offsets);
  }

  // Repeated addition rounds differently, and a gather is best off with a
  // scalar base.
  bool SuitsPhiIn(const VPRegionBlock& loop) const {
    return !loop.Defines(start_) && !loop.Defines(step_) && !IsPointer() &&
           (!IsFloat() || (flags_ & kReassoc));
  }

 private:
  bool IsFloat() const { return start_->scalar_type()->isFloatingPointTy(); }
  bool IsPointer() const { return start_->scalar_type()->isPointerTy(); }

  VPValue* start_;
  VPValue* step_;
  Flags flags_;
};

VPValue* ExpandWidened(VPRecipe& recipe) {
  const Progression progression(recipe);
  const llvm::ElementCount lanes = recipe.result()->type().lanes;
  VPValue* index = recipe.operands().back();
  const VPRegionBlock* loop = isa<VPRegionValue>(index) ? index->DefiningLoop() : nullptr;
  if (!loop || !loop->Contains(&recipe) || !progression.SuitsPhiIn(*loop)) {
    VPBuilder builder = VPBuilder::Before(&recipe);
    return progression.From(builder, index, lanes);
  }
  VPBuilder before = VPBuilder::AtEnd(loop->preheader()).From(recipe);
  VPBuilder latch = VPBuilder::AtEnd(loop->exiting()).From(recipe);
  VPLoopPhiRecipe* phi = VPBuilder::AtStart(loop->entry())
                             .From(recipe)
                             .LoopPhi(progression.From(before, FirstIndexOf(*loop), lanes));
  phi->result()->set_name(recipe.result()->name());
  phi->SetNext(progression.Advance(latch, phi->result(), before.Count(StepOf(*loop))));
  return phi->result();
}

void ExpandInductions(VPBasicBlock& block) {
  for (VPRecipe* recipe : RecipesIn(block)) {
    if (recipe->Is(Opcode::kInduction)) {
      VPBuilder builder = VPBuilder::Before(recipe);
      recipe->ReplaceWith(
          Progression(*recipe).At(builder, cast<VPInductionRecipe>(recipe)->index()));
    } else if (recipe->Is(Opcode::kWidenInduction) || recipe->Is(Opcode::kWidenCanonicalIV)) {
      recipe->ReplaceWith(ExpandWidened(*recipe));
    }
  }
}

// A loop with no other exit resumes at its count, which is known before it
// runs.
void ResumeAtCount(const VPRegionBlock& loop, VPValue* count) {
  auto exits = [](const VPRecipe* recipe) { return recipe->Is(Opcode::kExitIf); };
  if (llvm::any_of(RecipesIn(loop), exits)) return;
  for (VPRecipe* user : llvm::to_vector(loop.canonical_iv()->users())) {
    if (user->Is(Opcode::kResume)) user->ReplaceWith(count);
  }
}

void MaterializeCanonicalIv(const VPRegionBlock& loop) {
  VPValue* index = nullptr;
  if (loop.canonical_iv()->HasUses()) {
    VPBuilder latch = VPBuilder::AtEnd(loop.exiting());
    latch.set_origin(loop.loop().origin);
    VPLoopPhiRecipe* phi = VPBuilder::AtStart(loop.entry()).LoopPhi(FirstIndexOf(loop));
    phi->result()->set_name("index");
    index = phi->result();
    VPRecipe* branch = loop.exiting()->terminator();
    const bool is_counted = branch->Is(Opcode::kBranchOnCount);
    // A count that was rounded up may have wrapped.
    const Flags flags = is_counted && !loop.loop().folded ? Flags{kNuw} : 0;
    VPValue* step = VPBuilder::AtEnd(loop.preheader()).Count(StepOf(loop));
    phi->SetNext(latch.Binary(Opcode::kAdd, index, step, flags));
    if (is_counted) {
      ResumeAtCount(loop, branch->operand(1));
      latch.From(*branch);
      latch.Create(Opcode::kLoopUntil,
                   latch.Compare(Predicate::kEq, phi->next(), branch->operand(1)));
      branch->Erase();
    }
  }
  loop.canonical_iv()->Materialize(index);
  if (VPRecipe* iterate = loop.iterate()) iterate->Erase();
}

}  // namespace

PassResult Materialize(VPlan& plan, const PassContext& context) {
  if (plan.info().phase == Phase::kLowered) return PassResult::Unchanged();
  const llvm::SmallVector<VPRegionBlock*> loops = LoopsIn(plan.root());
  for (const VPRegionBlock* loop : loops) MaterializeSymbols(*loop);
  for (VPBasicBlock* block : OpenBlocks(plan)) ExpandInductions(*block);
  for (const VPRegionBlock* loop : loops) MaterializeCanonicalIv(*loop);
  plan.info().phase = Phase::kLowered;
  return PassResult::Changed();
}

}  // namespace vplan
