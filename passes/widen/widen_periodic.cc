// A load such as `key[i % 4]` or `gain[i % 3]` goes round a few elements, which are loaded once,
// before the loop. Unless their number divides a vector's, a shuffle turns them for the next one.

#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "passes/support/rewriting.h"
#include "passes/widen/widener.h"
#include "vplan/analysis/affine.h"
#include "vplan/analysis/exits.h"
#include "vplan/analysis/quotients.h"
#include "vplan/analysis/spine.h"
#include "vplan/ir/pattern.h"

namespace vplan {
namespace {

constexpr uint64_t kMaxPeriod = 32;

// The number of iterations after which `address` repeats, or 0.
uint64_t PeriodOf(VPValue* address, AffineAnalysis& affine) {
  const std::vector<unsigned> atoms = affine.ChangingAtoms(affine.Of(address));
  VPValue* counter = nullptr;
  const llvm::APInt* mask = nullptr;
  const llvm::APInt* divisor = nullptr;
  const VPValue* index = atoms.size() == 1 ? affine.atom(atoms.front()).value : nullptr;
  if (!index || index->bits() > kIndexBits) return 0;
  if (Match(index, RecipeOf(Opcode::kURem, Bind(counter), Bind(divisor))))
    return divisor->ule(kMaxPeriod) && StartOfCounter(counter, affine) ? divisor->getZExtValue()
                                                                       : 0;
  if (!Match(index, And(Bind(counter), Bind(mask))) || mask->uge(kMaxPeriod)) return 0;
  const std::optional<AffineForm> form = affine.AsAffine(affine.Of(counter));
  return form && affine.ChangingTerms(form->base).IsZero()
             ? llvm::NextPowerOf2(mask->getZExtValue())
             : 0;
}

// `first` in the first iteration, and in each later one what follows it in a cycle of `period`.
VPValue* Turned(VPValue* first, int period, VPBuilder header) {
  const int lanes = static_cast<int>(first->type().lanes.getFixedValue());
  if (lanes % period == 0) return first;
  // Each lane takes from its own 128 bits if it can, and else from as near as it can.
  const int block = 128 / static_cast<int>(first->bits());
  const auto picks = llvm::map_to_vector(llvm::seq(lanes), [&](int lane) {
    const int from = std::min(lane - lane % block, lanes - period);
    return from + (lane + lanes - from) % period;
  });
  VPLoopPhiRecipe* phi = header.LoopPhi(first);
  phi->SetNext(header.Shuffle(phi->result(), picks));
  return phi->result();
}

}  // namespace

void WidenPeriodicLoads(Widener& widener) {
  const VPRegionBlock& loop = widener.loop();
  if (widener.lanes().isScalable() || !loop.iterate() || !ExitTests(loop).empty()) return;
  const unsigned lanes = widener.lanes().getFixedValue();
  AffineAnalysis affine(loop);
  for (VPRecipe* recipe : RecipesIn(loop)) {
    auto* load = dyn_cast<VPMemoryRecipe>(recipe);
    const bool is_irregular =
        load && llvm::is_contained({Access::kReplicate, Access::kGather, Access::kTable},
                                   load->Get<Access>(Attr::kAccess));
    if (!is_irregular || !OnSpine(*load, loop) || !load->MayRead() || load->mask() ||
        !load->IsPacked() || load->data()->bits() > kIndexBits)
      continue;
    const uint64_t period = PeriodOf(load->address(), affine);
    if (period == 0 || period > lanes ||
        !IsFunctionOf(load->address(), loop.canonical_iv(), loop) ||
        MayBeOverwritten(*load, loop)) {
      continue;
    }
    // The loop runs at least one whole vector, so the source performs each of these loads.
    VPBuilder before = widener.InPreheader().From(*load);
    llvm::SmallVector<VPValue*> elements;
    while (elements.size() < period) {
      VPValue* index = before.Add(loop.iterate()->start(), before.Index(elements.size()));
      VPValue* address = Substitute(load->address(), loop.canonical_iv(), index, loop, before);
      elements.push_back(
          CreateLike(*load, Opcode::kLoad, address, load->result()->type(), nullptr, before)
              ->result());
    }
    VPValue* once = before.Value(
        Opcode::kBuild, elements,
        VPType::Vector(load->result()->scalar_type(), llvm::ElementCount::getFixed(period)));
    const auto repeated =
        llvm::map_to_vector(llvm::seq<int>(lanes), [&](int lane) -> int { return lane % period; });
    widener.Define(load->result(), Turned(before.Shuffle(once, repeated), static_cast<int>(period),
                                          VPBuilder::After(loop.iterate()).From(*load)));
    widener.Skip(load);
  }
}

}  // namespace vplan
