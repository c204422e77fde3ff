#include "passes/set_width.h"

#include "passes/masking.h"
#include "passes/repeatable.h"
#include "passes/skeleton.h"
#include "vplan/cost/cost.h"
#include "vplan/ir/clone.h"
#include "vplan/ir/combiner.h"

namespace vplan {
namespace {

using llvm::ElementCount;

// Shorter vectors seldom straddle two cache lines.
constexpr int64_t kMinAlignedBytes = 16;

struct StageCopy : Skeleton {
  VPValue* repeatable = nullptr;  // As `WhenRepeatable` gave it, for this stage's width.
};

bool HandsOnState(const Skeleton& stage) {
  return llvm::all_of(stage.check->phis(), [&](const VPRecipe& phi) {
    return llvm::any_of(phi.result()->users(),
                        [&](const VPRecipe* user) { return user->parent() == stage.done; });
  });
}

// Accesses whose form was settled for all candidates may rely on where a vector starts.
bool CanStartAnywhere(const VPRegionBlock& loop) {
  return llvm::none_of(RecipesIn(loop),
                       [](const VPRecipe* recipe) { return recipe->HasAttr(Attr::kAccess); });
}

StageCopy AppendStage(const StageCopy& stage, const char* name) {
  VPBasicBlock* next = stage.tail();
  Cloner cloner(name);
  cloner.CloneBlocks(
      {stage.check, stage.loop->preheader(), stage.loop, stage.loop->exit_block(), stage.done},
      stage.loop->plan().root(), stage.done);
  const StageCopy copy{
      {cloner.CopyOf(stage.check), cloner.CopyOf(stage.loop), cloner.CopyOf(stage.done)},
      stage.repeatable ? cloner[stage.repeatable] : nullptr};
  for (VPRecipe& phi : stage.done->phis()) phi.result()->ReplaceAllUsesWith(cloner[phi.result()]);
  for (VPRecipe& phi : stage.done->phis())
    cloner[phi.operand(0)]->def()->SetOperand(0, phi.result());
  stage.done->RemoveSuccessor(next);
  stage.done->AddSuccessor(copy.check);
  copy.done->AddSuccessor(next);
  return copy;
}

void Configure(const Skeleton& stage, ElementCount vf, unsigned uf, bool folded) {
  LoopAttributes& loop = stage.loop->loop();
  loop.vf = vf;
  loop.uf = uf;
  loop.folded = folded;
  // Until it is widened, a folded loop stops at the limit itself.
  if (folded) stage.loop->exiting()->terminator()->SetOperand(1, stage.limit());
  if (vf.isScalable() && loop.max_lanes != 0) {
    VPBuilder check = stage.InCheck();
    stage.RequireOfStage(
        check.Compare(Predicate::kUle, stage.loop->vf_times_uf(), check.Index(loop.max_lanes)),
        "a vector is no longer than the shortest dependence");
  }
}

void RunOnlyIf(const Skeleton& stage, VPValue* condition) {
  VPRecipe* branch = stage.check->terminator();
  branch->SetOperand(0, stage.InCheck().Binary(Opcode::kAnd, condition, branch->operand(0)));
}

// The fewest iterations for which the stage runs.
VPValue* Minimum(const Skeleton& stage) {
  if (stage.loop->loop().folded) return stage.loop->plan().GetIndex(1);
  return stage.loop->vf_times_uf();
}

void RequireIterations(const Skeleton& stage) {
  VPBuilder check = stage.InCheck();
  VPValue* left = check.Sub(stage.limit(), stage.loop->iterate()->start());
  RunOnlyIf(stage, check.Compare(Predicate::kUge, left, Minimum(stage)));
}

void HandOnIndex(const Skeleton& stage, VPValue* index) {
  stage.HandedOn(stage.loop->canonical_iv())->SetOperand(1, index);
}

// Makes the recurrences of a stage that overlaps another skip the iterations that the other runs:
// those before `boundary`, or else those from it on.
std::optional<Refusal> SkipOverlap(const Skeleton& stage, VPValue* boundary, bool skips_earlier) {
  VPBuilder header = VPBuilder::AtStart(stage.loop->entry());
  VPValue* is_earlier = header.Compare(Predicate::kUlt, stage.loop->canonical_iv(), boundary);
  VPValue* counts = skips_earlier ? header.Not(is_earlier) : is_earlier;
  for (VPLoopPhiRecipe* phi : stage.loop->LoopPhis()) {
    if (phi->role() == Role::kReduction && InfoOf(phi->combiner()).idempotent) continue;
    if (!RestrictRecurrence(*phi, counts)) {
      return Refusal{"{0} cannot repeat an iteration", {Subject::Of(*phi)}};
    }
  }
  return std::nullopt;
}

// Makes the stage run the last vector before the limit.
std::optional<Refusal> StepBack(const StageCopy& stage) {
  VPBuilder check = stage.InCheck();
  VPIterateRecipe* iterate = stage.loop->iterate();
  VPValue* reached = iterate->start();
  // More than a vector is left if a guard skipped an earlier stage.
  VPValue* beyond_first = check.Sub(check.Sub(stage.limit(), reached), check.Index(1));
  RunOnlyIf(stage,
            check.And(check.Compare(Predicate::kUlt, beyond_first, stage.loop->vf_times_uf()),
                      stage.repeatable));
  iterate->SetOperand(0, check.Sub(stage.limit(), stage.loop->vf_times_uf()));
  HandOnIndex(stage, stage.limit());
  return SkipOverlap(stage, reached, /*skips_earlier=*/true);
}

// The access that gains most from alignment: the widest consecutive store, or else load.
const VPMemoryRecipe* AccessToAlign(const VPRegionBlock& loop) {
  const VPMemoryRecipe* best = nullptr;
  auto rank = [](const VPMemoryRecipe* memory) {
    return std::pair(memory->MayWrite(), memory->element_bytes());
  };
  for (const VPRecipe& recipe : *loop.entry()) {
    const auto* memory = dyn_cast<VPMemoryRecipe>(&recipe);
    const auto* address = memory ? DefinedBy<VPInductionRecipe>(memory->address()) : nullptr;
    if (!address || loop.Defines(address->start()) || !AsInteger(address->step()) ||
        AsInteger(address->step())->abs() != memory->element_bytes()) {
      continue;
    }
    if (!best || rank(memory) > rank(best)) best = memory;
  }
  return best;
}

// Makes the stage cover the iterations before `access` reaches a multiple of a vector's size.
std::optional<Refusal> Peel(const StageCopy& stage, const VPMemoryRecipe& access, ElementCount vf,
                            unsigned vector_bits) {
  VPBuilder check = stage.InCheck();
  const int64_t bytes = access.element_bytes();
  const int64_t boundary = std::min<int64_t>(vf.getFixedValue() * bytes, vector_bits / 8);
  const auto& walk = *cast<VPInductionRecipe>(access.address()->def());
  // The address may be poison if the access has a mask.
  VPValue* address =
      check.Freeze(check.Cast(Opcode::kPtrToInt, walk.start(), check.plan().index_type()));
  VPValue* ahead = AsInteger(walk.step())->isNegative() ? check.Add(address, check.Index(bytes))
                                                        : check.Sub(check.Index(0), address);
  VPValue* gap = check.Binary(Opcode::kAnd, ahead, check.Index(boundary - 1));
  VPValue* count = check.Binary(Opcode::kLShr, gap, check.Index(llvm::Log2_64(bytes)));
  VPValue* is_long = check.Compare(Predicate::kUge, stage.limit(),
                                   check.Index(kVectorsToPeel * vf.getFixedValue()));
  RunOnlyIf(stage, check.And(is_long, check.Compare(Predicate::kNe, count, check.Index(0))));

  const bool repeats =
      stage.repeatable && llvm::all_of(stage.loop->LoopPhis(), [](const VPLoopPhiRecipe* phi) {
        return phi->role() == Role::kReduction;
      });
  stage.loop->iterate()->SetOperand(1, repeats ? stage.loop->vf_times_uf() : count);
  Configure(stage, vf, 1, !repeats);
  if (!repeats) return std::nullopt;
  RunOnlyIf(stage, stage.repeatable);
  HandOnIndex(stage, count);
  return SkipOverlap(stage, count, /*skips_earlier=*/false);
}

}  // namespace

PassResult SetWidth(VPlan& plan, const PassContext& context) {
  const std::optional<Skeleton> skeleton = Skeleton::Of(plan);
  if (!skeleton || skeleton->loop->loop().widened)
    return Refusal{"the plan has no vector loop to widen"};
  const Candidate& candidate = context.candidate;
  const ElementCount lanes = candidate.vf.multiplyCoefficientBy(candidate.uf);
  const bool steps_back = candidate.tail == Tail::kOverlap;
  const bool has_epilogue = candidate.tail == Tail::kEpilogue ||
                            candidate.tail == Tail::kFoldedEpilogue ||
                            (steps_back && candidate.epilogue_vf != lanes);
  const uint64_t max_lanes = skeleton->loop->loop().max_lanes;
  if (max_lanes != 0 &&
      std::max(lanes.getKnownMinValue(),
               has_epilogue ? candidate.epilogue_vf.getKnownMinValue() : 0) > max_lanes) {
    return Refusal{"a dependence allows no more than " + std::to_string(max_lanes) + " lanes"};
  }
  const bool has_stages = has_epilogue || steps_back || candidate.peel;
  if (has_stages && !HandsOnState(*skeleton))
    return Refusal{"the vector loop does not hand on its state to another"};
  if (steps_back && !skeleton->HandedOn(skeleton->loop->canonical_iv())) {
    return Refusal{"the vector loop may leave its iterations to be done again"};
  }
  if ((steps_back || candidate.peel) && !CanStartAnywhere(*skeleton->loop)) {
    return Refusal{"its vectors must start at a multiple of their length"};
  }
  const VPMemoryRecipe* aligned =
      candidate.peel && candidate.vf.isFixed() ? AccessToAlign(*skeleton->loop) : nullptr;
  if (candidate.peel &&
      (!aligned || candidate.vf.getFixedValue() * aligned->element_bytes() < kMinAlignedBytes))
    return Refusal{"no access gains from alignment"};
  const StageCopy first{*skeleton, steps_back || aligned ? WhenRepeatable(*skeleton) : nullptr};
  if (steps_back && !first.repeatable) return Refusal{"an iteration may not run twice"};

  VPValue* limit = first.limit();
  const StageCopy main = aligned ? AppendStage(first, "aligned") : first;
  const StageCopy epilogue = has_epilogue ? AppendStage(main, "epilogue") : main;
  const StageCopy last = steps_back ? AppendStage(epilogue, "last") : epilogue;
  if (aligned) {
    const unsigned vector_bits = context.target.machine().vector_bits;
    if (auto refusal = Peel(first, *aligned, candidate.vf, vector_bits)) return *refusal;
  }
  Configure(main, candidate.vf, candidate.uf, candidate.tail == Tail::kFold);
  if (has_stages) RequireIterations(main);
  if (has_epilogue) {
    Configure(epilogue, candidate.epilogue_vf, 1, candidate.tail == Tail::kFoldedEpilogue);
    RequireIterations(epilogue);
  }
  if (steps_back) {
    Configure(last, candidate.epilogue_vf, 1, false);
    if (std::optional<Refusal> refusal = StepBack(last)) return *refusal;
  }
  VPBuilder entry = VPBuilder::AtEnd(plan.entry());
  entry.set_origin(main.loop->loop().origin);
  plan.entry()->terminator()->SetOperand(0, entry.Compare(Predicate::kUge, limit, Minimum(last)));
  return PassResult::Changed();
}

}  // namespace vplan
