#include "vplan/analysis/diversion.h"

#include "llvm/IR/DerivedTypes.h"

namespace vplan {
namespace {

// A branch that skips more is worth its misses.
constexpr int kMaxAccesses = 3;
constexpr int kMaxOperations = 6;
// Fewer cannot be skipped together, and so would lose where the condition seldom holds.
constexpr unsigned kFewestLanes = 4;

// A sanitizer would see the spare word.
bool CanDivert(const VPRecipe& recipe) {
  const auto* access = dyn_cast<VPMemoryRecipe>(&recipe);
  return access && access->IsPacked() && access->data()->bits() <= kIndexBits &&
         !access->data()->type().IsVector() &&
         access->address()->scalar_type()->getPointerAddressSpace() == 0 &&
         !recipe.plan().info().hints.exact_accesses;
}

bool IsCheap(const VPRecipe& recipe) {
  return recipe.IsPure() && !recipe.mask() && !recipe.Has(kMayTrap) &&
         !recipe.Is(Opcode::kIntrinsic) && !recipe.Is(Opcode::kFDiv) && !recipe.Is(Opcode::kFRem);
}

}  // namespace

bool IsDiverted(const VPRegionBlock& replicate) {
  if (!replicate.IsReplicate() ||
      replicate.entry()->terminator()->operand(0)->type().lanes.getKnownMinValue() < kFewestLanes)
    return false;
  int accesses = 0;
  int operations = 0;
  for (const VPRecipe& recipe : *cast<VPBasicBlock>(replicate.entry()->successors().front())) {
    if (CanDivert(recipe) && !recipe.mask()) {
      ++accesses;
    } else if (IsCheap(recipe)) {
      operations += !recipe.Is(Opcode::kGep) && !recipe.Is(Opcode::kScalarSteps);
    } else {
      return false;
    }
  }
  return accesses <= kMaxAccesses && operations <= kMaxOperations;
}

// A mask from elsewhere is the same time after time, or has been branched on.
bool IsDiverted(const VPRecipe& recipe) {
  const VPRecipe* test = recipe.mask() ? recipe.mask()->def() : nullptr;
  return test && test->parent() == recipe.parent() && CanDivert(recipe);
}

}  // namespace vplan
