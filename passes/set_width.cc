#include "passes/set_width.h"

#include "passes/skeleton.h"
#include "vplan/ir/clone.h"

namespace vplan {
namespace {

std::optional<Skeleton> AppendStage(const Skeleton& main) {
  VPRegionBlock& root = main.loop->plan().root();
  VPBasicBlock* tail = main.tail();
  llvm::DenseMap<const VPValue*, VPValue*> handed_on;
  for (VPRecipe& phi : main.done->phis()) handed_on[phi.operand(0)] = phi.result();
  for (const VPRecipe& phi : main.check->phis()) {
    if (!handed_on.contains(phi.result())) return std::nullopt;
  }

  Cloner cloner("epilogue");
  cloner.CloneBlocks(
      {main.check, main.loop->preheader(), main.loop, main.loop->exit_block(), main.done}, root,
      main.done);
  const Skeleton copy{cloner.CopyOf(main.check), cloner.CopyOf(main.loop),
                      cloner.CopyOf(main.done)};
  for (VPRecipe& phi : main.done->phis()) phi.result()->ReplaceAllUsesWith(cloner[phi.result()]);
  for (VPRecipe& phi : main.check->phis()) {
    cloner[phi.result()]->def()->SetOperand(0, handed_on[phi.result()]);
  }
  main.done->RemoveSuccessor(tail);
  main.done->AddSuccessor(copy.check);
  copy.done->AddSuccessor(tail);
  return copy;
}

// The fewest iterations for which the stage runs.
VPValue* Minimum(const Skeleton& stage) {
  return stage.loop->loop().folded ? static_cast<VPValue*>(stage.loop->plan().GetIndex(1))
                                   : stage.loop->vf_times_uf();
}

void Configure(const Skeleton& stage, llvm::ElementCount vf, unsigned uf, bool folded) {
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

void RequireIterations(const Skeleton& stage) {
  VPBuilder check = stage.InCheck();
  VPValue* left = check.Sub(stage.limit(), stage.loop->iterate()->start());
  VPRecipe* branch = stage.check->terminator();
  branch->SetOperand(
      0, check.Binary(Opcode::kAnd, check.Compare(Predicate::kUge, left, Minimum(stage)),
                      branch->operand(0)));
}

}  // namespace

PassResult SetWidth(VPlan& plan, const PassContext& context) {
  const std::optional<Skeleton> main = Skeleton::Of(plan);
  if (!main || main->loop->loop().widened) return Refusal{"the plan has no vector loop to widen"};
  const auto& [vf, uf, tail, epilogue_vf] = context.candidate;
  const bool has_epilogue = tail == Tail::kEpilogue || tail == Tail::kFoldedEpilogue;
  const uint64_t max_lanes = main->loop->loop().max_lanes;
  const uint64_t lanes =
      std::max(vf.getKnownMinValue() * uf, has_epilogue ? epilogue_vf.getKnownMinValue() : 0);
  if (max_lanes != 0 && lanes > max_lanes) {
    return Refusal{"a dependence allows no more than " + std::to_string(max_lanes) + " lanes"};
  }

  const std::optional<Skeleton> last = has_epilogue ? AppendStage(*main) : main;
  if (!last) return Refusal{"the vector loop does not hand on its state to an epilogue"};
  Configure(*main, vf, uf, tail == Tail::kFold);
  if (has_epilogue) {
    Configure(*last, epilogue_vf, 1, tail == Tail::kFoldedEpilogue);
    RequireIterations(*main);
    RequireIterations(*last);
  }
  VPBuilder entry = VPBuilder::AtEnd(plan.entry());
  entry.set_origin(main->loop->loop().origin);
  plan.entry()->terminator()->SetOperand(
      0, entry.Compare(Predicate::kUge, main->limit(), Minimum(*last)));
  return PassResult::Changed();
}

}  // namespace vplan
