#include "passes/memory/store_unchanged.h"

#include <map>

#include "passes/support/open_blocks.h"
#include "vplan/analysis/affine.h"
#include "vplan/ir/builder.h"

namespace vplan {
namespace {

bool Unmask(VPBasicBlock& block) {
  AffineAnalysis affine(*block.parent());
  std::map<std::pair<Polynomial, llvm::Type*>, const VPMemoryRecipe*> read;
  bool changed = false;
  for (VPRecipe& recipe : block) {
    auto* access = dyn_cast<VPMemoryRecipe>(&recipe);
    if (!access || access->form() != Form::kScalar || access->access()) continue;
    const VPMemoryRecipe*& load =
        read[{affine.Of(access->address()), access->data()->scalar_type()}];
    if (access->MayRead() && !access->mask()) load = access;
    if (access->MayRead() || !access->mask() || !load) continue;
    VPBuilder builder = VPBuilder::Before(access);
    VPValue* old = builder.Insert(load->Clone())->result();
    access->SetOperand(0, builder.Select(access->mask(), access->data(), old));
    access->SetAddress(load->address());
    access->SetMask(nullptr);
    access->Set(Attr::kAlign, load->Get(Attr::kAlign));
    access->set_metadata(access->metadata().Meet(load->metadata()));
    if (access->Find(Attr::kAliasClass) != load->Find(Attr::kAliasClass))
      access->Remove(Attr::kAliasClass);
    changed = true;
  }
  return changed;
}

}  // namespace

PassResult StoreUnchanged(VPlan& plan, const PassContext& context) {
  if (plan.info().hints.exact_accesses) return PassResult::Unchanged();
  bool changed = false;
  for (VPBasicBlock* block : OpenBlocks(plan)) changed |= Unmask(*block);
  return PassResult::Changed(changed);
}

}  // namespace vplan
