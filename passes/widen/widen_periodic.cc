// A load such as `key[i % 4]` gives the same lanes in every vector, so it runs once, before the
// loop.

#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "passes/support/rewriting.h"
#include "passes/widen/widener.h"
#include "vplan/analysis/affine.h"
#include "vplan/analysis/exits.h"
#include "vplan/ir/pattern.h"

namespace vplan {
namespace {

constexpr uint64_t kMaxPeriod = 16;

// The number of iterations after which `address` repeats, or 0.
uint64_t PeriodOf(VPValue* address, AffineAnalysis& affine) {
  const std::vector<unsigned> atoms = affine.ChangingAtoms(affine.Of(address));
  VPValue* counter = nullptr;
  const llvm::APInt* mask = nullptr;
  if (atoms.size() != 1 ||
      !Match(affine.atom(atoms.front()).value, And(Bind(counter), Bind(mask))) ||
      mask->uge(kMaxPeriod) || counter->bits() > kIndexBits) {
    return 0;
  }
  const std::optional<AffineForm> form = affine.AsAffine(affine.Of(counter));
  return form && affine.ChangingTerms(form->base).IsZero()
             ? llvm::NextPowerOf2(mask->getZExtValue())
             : 0;
}

}  // namespace

void WidenPeriodicLoads(Widener& widener) {
  const VPRegionBlock& loop = widener.loop();
  if (widener.lanes().isScalable() || !loop.iterate() || !ExitTests(loop).empty()) return;
  const unsigned lanes = widener.lanes().getFixedValue();
  AffineAnalysis affine(loop);
  for (VPRecipe& recipe : *loop.entry()) {
    auto* load = dyn_cast<VPMemoryRecipe>(&recipe);
    const bool is_irregular =
        load && (load->access() == Access::kReplicate || load->access() == Access::kGather);
    if (!is_irregular || !load->MayRead() || load->mask()) continue;
    const uint64_t period = PeriodOf(load->address(), affine);
    if (period == 0 || lanes % period != 0 ||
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
    widener.Define(load->result(), before.Shuffle(once, repeated));
    widener.Skip(load);
  }
}

}  // namespace vplan
