// A short ring such as `sums[i % 32]` is consecutive within each vector, if the lanes divide its
// size and the vectors start at a multiple of their length. A long one runs in stretches.

#include "passes/support/rewriting.h"
#include "passes/widen/widener.h"
#include "vplan/analysis/access_forms.h"
#include "vplan/analysis/affine.h"
#include "vplan/analysis/exits.h"
#include "vplan/analysis/spine.h"
#include "vplan/ir/pattern.h"
#include "vplan/ir/skeleton.h"

namespace vplan {
namespace {

bool IsWithinRing(const VPMemoryRecipe& access, Widener& widener, AffineAnalysis& affine) {
  const VPRegionBlock& loop = widener.loop();
  const uint64_t lanes = widener.lanes().getFixedValue();
  const Polynomial address = affine.Of(access.address());
  const std::vector<unsigned> atoms = affine.ChangingAtoms(address);
  VPValue* counter = nullptr;
  const llvm::APInt* mask = nullptr;
  if (atoms.size() != 1 || access.mask() || !access.IsPacked() || !OnSpine(access, loop) ||
      address.CoefficientOf(atoms.front()).AsConstant() != access.element_bytes() ||
      !Match(affine.atom(atoms.front()).value, And(Bind(counter), Bind(mask))) ||
      counter->bits() > kIndexBits || !mask->isMask() || mask->isNegative() || mask->ult(lanes - 1))
    return false;
  const std::optional<AffineForm> form = affine.AsAffine(affine.Of(counter));
  return form && form->stride.AsConstant() == 1 &&
         form->base.AsConstant().value_or(1) % lanes == 0 &&
         IsFunctionOf(access.address(), loop.canonical_iv(), loop);
}

void WidenInRing(VPMemoryRecipe& access, Widener& widener) {
  VPRegionBlock& loop = widener.loop();
  VPValue* data = access.MayWrite() ? widener.Vector(access.data()) : nullptr;
  VPBuilder builder = VPBuilder::Before(&access);
  VPValue* first =
      Substitute(access.address(), loop.canonical_iv(), loop.canonical_iv(), loop, builder);
  VPRecipe* wide = data ? CreateLike(access, Opcode::kStore, {data, first}, {}, nullptr, builder)
                        : CreateLike(access, Opcode::kLoad, first,
                                     widener.VectorType(access.data()), nullptr, builder);
  LimitAlignment(*wide, access.element_bytes());
  if (!data) widener.Define(access.result(), wide->result());
}

// Each section that runs must leave the index at a multiple of this one's lanes.
bool StartsAtMultiple(const VPRegionBlock& loop, unsigned lanes) {
  for (const VPRegionBlock* section : loop.plan().VectorLoops()) {
    const LoopAttributes& earlier = section->loop();
    if (section == &loop) return earlier.duty != Duty::kLast;
    const bool ends_loop = earlier.duty == Duty::kRow;
    if (!ends_loop && (earlier.duty == Duty::kPeel || !earlier.lanes().isKnownMultipleOf(lanes)))
      return false;
  }
  return false;
}

}  // namespace

void WidenRings(Widener& widener) {
  const VPRegionBlock& loop = widener.loop();
  const unsigned lanes = widener.lanes().getKnownMinValue();
  if (widener.lanes().isScalable() || !llvm::isPowerOf2_32(lanes) ||
      !(loop.plan().info().established & property::kSkeleton) || !ExitTests(loop).empty() ||
      !StartsAtMultiple(loop, lanes))
    return;
  AffineAnalysis affine(loop);
  llvm::SmallVector<VPMemoryRecipe*> serial;
  llvm::SmallVector<VPMemoryRecipe*> in_rings;
  for (VPRecipe* recipe : RecipesIn(loop)) {
    auto* access = dyn_cast<VPMemoryRecipe>(recipe);
    if (!access) continue;
    if (IsSerialAccess(*access)) {
      serial.push_back(access);
    } else if ((access->access() == Access::kReplicate || access->access() == Access::kGather) &&
               !widener.IsSkipped(access) && IsWithinRing(*access, widener, affine)) {
      in_rings.push_back(access);
    }
  }
  // The lanes of an update do not meet if all its accesses are to one place.
  if (llvm::all_of(serial, [&](const VPMemoryRecipe* access) {
        return access->address() == serial.front()->address() &&
               IsWithinRing(*access, widener, affine);
      }))
    in_rings.append(serial);
  for (VPMemoryRecipe* access : in_rings) {
    access->Set(Attr::kAccess, Access::kReplicate);
    widener.Instead(access, [access, &widener] { WidenInRing(*access, widener); });
  }
}

}  // namespace vplan
