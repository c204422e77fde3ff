#include "passes/memory/checked_indices.h"

#include "llvm/IR/InstrTypes.h"
#include "vplan/analysis/masks.h"

namespace vplan {
namespace {

using llvm::CmpInst;

// Whether the loop has left before `access`, unless `passed` holds.
bool HasLeftUnless(Condition passed, const VPRecipe& access, const VPRegionBlock& loop) {
  const auto recipes = RecipesIn(loop);
  return std::any_of(recipes.begin(), llvm::find(recipes, &access), [&](const VPRecipe* exit) {
    if (!exit->Is(Opcode::kExitIf)) return false;
    Condition stays = {exit->operand(0), false};
    while (DefinedBy(stays.value, Opcode::kFreeze) || DefinedBy(stays.value, Opcode::kNot))
      stays = {stays.value->def()->operand(0),
               stays.holds_if != stays.value->def()->Is(Opcode::kNot)};
    return stays == passed;
  });
}

bool HoldsFor(Condition passed, const VPRecipe& access, const VPRegionBlock& loop) {
  return (access.mask() && Condition::Of(access.mask()).Implies(passed)) ||
         HasLeftUnless(passed, access, loop);
}

VPValue* SizeFrom(const VPUse& use, const Stream& stream, const VPRegionBlock& loop) {
  const VPRecipe& test = *use.recipe();
  if (!test.Is(Opcode::kICmp) || !loop.Contains(&test)) return nullptr;
  VPValue* size = test.operand(1 - use.index);
  auto predicate = test.Get<CmpInst::Predicate>(Attr::kPredicate);
  if (use.index == 1) predicate = CmpInst::getSwappedPredicate(predicate);
  if (loop.Defines(size) || size->bits() > kIndexBits ||
      (predicate != CmpInst::ICMP_ULT && predicate != CmpInst::ICMP_UGE))
    return nullptr;
  const Condition passed = {test.result(), predicate == CmpInst::ICMP_ULT};
  return llvm::all_of(
             stream.accesses,
             [&](const MemoryAccess& access) { return HoldsFor(passed, *access.recipe, loop); })
             ? size
             : nullptr;
}

}  // namespace

VPValue* CheckedSize(VPValue* index, const Stream& stream, const VPRegionBlock& loop) {
  llvm::SmallVector<VPUse> uses(index->uses());
  for (const VPRecipe* user : index->users()) {
    if (user->Has(kCast) && IsExtension(user->result()))
      llvm::append_range(uses, user->result()->uses());
  }
  for (const VPUse& use : uses) {
    if (VPValue* size = SizeFrom(use, stream, loop)) return size;
  }
  return nullptr;
}

}  // namespace vplan
