#include "passes/lower/create_replicate_regions.h"

#include <string>

#include "passes/support/open_blocks.h"
#include "vplan/ir/builder.h"

namespace vplan {
namespace {

bool NeedsRegion(const VPRecipe& recipe) {
  const auto* replicated = dyn_cast<VPReplicateRecipe>(&recipe);
  return replicated && replicated->IsPredicated();
}

// LLVM's time grows with the square of the branches in a loop.
bool IsUnrolledTooFar(const VPRegionBlock* loop) {
  constexpr uint64_t kMaxBranches = 512;
  if (loop->loop().uf <= 1) return false;
  uint64_t branches = 0;
  for (const VPRecipe* recipe : RecipesIn(*loop)) {
    if (NeedsRegion(*recipe)) branches += recipe->mask()->type().lanes.getKnownMinValue();
  }
  return branches > kMaxBranches;
}

void Enclose(VPRecipe& recipe, llvm::StringRef rest_name) {
  VPBasicBlock* before = recipe.parent();
  VPBasicBlock* rest = before->SplitAt(std::next(recipe.getIterator()), rest_name);
  // These belong in a loop's first block or the one after it, and need nothing
  // from that block.
  for (VPRecipe& later : llvm::make_early_inc_range(*rest)) {
    if (later.Is(Opcode::kIterate) || later.Is(Opcode::kResume)) later.MoveToEnd(before);
  }

  VPRegionBlock* region = before->parent()->AddRegion(
      VPBlock::Kind::kReplicate, "pred." + InfoOf(recipe.opcode()).spelling.str(), before);
  VPBasicBlock* entry = region->AddBasicBlock(region->name() + ".entry");
  VPBasicBlock* work = region->AddBasicBlock(region->name() + ".if");
  VPBasicBlock* phis = region->AddBasicBlock(region->name() + ".continue");
  before->AddSuccessor(region);
  region->AddSuccessor(rest);
  entry->AddSuccessor(work);
  entry->AddSuccessor(phis);
  work->AddSuccessor(phis);

  VPBuilder::AtEnd(entry).From(recipe).Create(Opcode::kBranchOnMask, recipe.mask());
  recipe.SetMask(nullptr);
  recipe.MoveToEnd(work);
  for (VPValue* result : recipe.results()) {
    if (!result->HasUses()) continue;
    VPValue* phi =
        VPBuilder::AtEnd(phis).From(recipe).Value(Opcode::kPredPhi, result, result->type());
    result->ReplaceUsesIf(phi, [&](const VPUse& use) { return use.recipe() != phi->def(); });
  }
}

}  // namespace

PassResult CreateReplicateRegions(VPlan& plan, const PassContext& context) {
  if (llvm::any_of(plan.VectorLoops(), IsUnrolledTooFar))
    return Refusal{"its lanes would need too many branches"};
  bool changed = false;
  for (VPBasicBlock* block : OpenBlocks(plan)) {
    if (block->parent()->IsReplicate()) continue;
    for (VPRecipe* recipe : RecipesIn(*block)) {
      if (!NeedsRegion(*recipe)) continue;
      Enclose(*recipe, block->name());
      changed = true;
    }
  }
  return PassResult::Changed(changed);
}

}  // namespace vplan
