#include "passes/cleanup/cse.h"

#include "llvm/ADT/Hashing.h"
#include "passes/support/open_blocks.h"
#include "vplan/ir/dominators.h"

namespace vplan {
namespace {

// The same for recipes that `AreEqual`, and never one of DenseMap's reserved
// keys.
size_t HashOf(const VPRecipe& recipe) {
  size_t operands = 0;
  for (const VPValue* operand : recipe.operands()) operands += llvm::hash_value(operand);
  return llvm::hash_combine(recipe.opcode(), operands) >> 1;
}

bool AreEqual(const VPRecipe& first, VPRecipe& second) {
  if (first.IsSameOperation(second)) return true;
  if (!second.Has(kCommutative)) return false;
  second.SwapOperands(0, 1);
  const bool equal = first.IsSameOperation(second);
  second.SwapOperands(0, 1);
  return equal;
}

// Guards say nothing about the code that runs before them.
bool MayClobber(const VPRecipe& store, const VPRecipe& load) {
  const VPRegionBlock* loop = load.parent()->EnclosingLoop();
  while (loop && loop->loop().kind != LoopKind::kVector) loop = loop->EnclosingLoop();
  return load.plan().SeparationOf(store, load) <
         (loop ? Separation::kApart : Separation::kDisjoint);
}

bool IsAvailable(const VPRecipe& first, const VPRecipe& second, const Dominators& dominators) {
  if (first.MayRead() || first.Has(kPinned) || first.Is(Opcode::kCounted)) {
    if (first.parent() != second.parent()) return false;
    return !first.MayRead() ||
           std::none_of(first.getIterator(), second.getIterator(), [&](const VPRecipe& between) {
             return between.MayWrite() && MayClobber(between, first);
           });
  }
  // Outside its region, a value stands for the last iteration or for the lanes
  // that ran.
  return first.parent()->parent()->Contains(&second) &&
         dominators.Dominates(first.parent(), second.parent());
}

void Merge(VPRecipe& kept, VPRecipe& removed) {
  const Flags lost = kept.flags() & ~removed.flags() & (kPoisonFlags | kFastMathFlags);
  // The instruction that the IR already has keeps its flags, so it can no
  // longer stand in.
  if (lost) kept.DropFlags(lost | kExisting);
  kept.set_metadata(kept.metadata().Meet(removed.metadata()));
  for (auto [from, to] : llvm::zip(removed.results(), kept.results())) from->ReplaceAllUsesWith(to);
  removed.Erase();
}

}  // namespace

PassResult EliminateCommonRecipes(VPlan& plan, const PassContext& context) {
  const Dominators dominators(plan.root());
  llvm::DenseMap<size_t, llvm::SmallVector<VPRecipe*, 1>> seen;
  bool changed = false;
  for (VPBasicBlock* block : OpenBlocks(plan)) {
    for (VPRecipe& recipe : llvm::make_early_inc_range(*block)) {
      // Each phi through which a section takes in a value stands for a place of its own.
      // So does each assumed load, until its guard is made.
      if (recipe.HasSideEffects() || recipe.HasFlags(kAssumed) ||
          (recipe.Is(Opcode::kPhi) && recipe.num_operands() == 1))
        continue;
      auto& similar = seen[HashOf(recipe)];
      const auto equal = std::find_if(similar.rbegin(), similar.rend(), [&](VPRecipe* earlier) {
        return AreEqual(*earlier, recipe) && IsAvailable(*earlier, recipe, dominators);
      });
      if (equal == similar.rend()) {
        similar.push_back(&recipe);
      } else {
        Merge(**equal, recipe);
        changed = true;
      }
    }
  }
  return PassResult::Changed(changed);
}

}  // namespace vplan
