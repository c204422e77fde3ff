#include "vplan/analysis/feedback.h"

#include "vplan/analysis/dependences.h"

namespace vplan {
namespace {

// The constant by which an address moves in each iteration, or 0.
int64_t StepOf(const VPMemoryRecipe& access, const VPRegionBlock& loop) {
  const auto* walk = DefinedBy<VPInductionRecipe>(access.address());
  const llvm::APInt* step =
      walk && !loop.Defines(walk->start()) ? AsInteger(walk->step()) : nullptr;
  return step && step->isSignedIntN(32) ? step->getSExtValue() : 0;
}

// Null unless the loop has just one, and nothing that relies on the length of a vector.
VPMemoryRecipe* OnlyStoreOfPlainLoop(const Section& section) {
  const VPRegionBlock& loop = *section.loop;
  if (loop.num_blocks() > 1 || section.HasEarlyExit() || !loop.LoopPhis().empty()) return nullptr;
  VPMemoryRecipe* store = nullptr;
  for (VPRecipe& recipe : *loop.entry()) {
    if (recipe.Is(Opcode::kCall)) return nullptr;
    auto* access = dyn_cast<VPMemoryRecipe>(&recipe);
    if (!access || (access->MayRead() && !loop.Defines(access->address()))) continue;
    if (access->access() || !access->IsPacked() ||
        std::abs(StepOf(*access, loop)) != access->element_bytes() ||
        (access->MayWrite() && (access->mask() || std::exchange(store, access))))
      return nullptr;
  }
  return store;
}

}  // namespace

std::optional<Feedback> Feedback::Of(const Section& section) {
  const VPRegionBlock& loop = *section.loop;
  VPMemoryRecipe* store = OnlyStoreOfPlainLoop(section);
  // A copy gains too little.
  if (!store || DefinedBy(store->data(), Opcode::kLoad)) return std::nullopt;
  const int64_t step = StepOf(*store, loop);
  AffineAnalysis affine(loop);
  std::optional<Feedback> best;
  for (VPRecipe& recipe : *loop.entry()) {
    auto* load = dyn_cast<VPMemoryRecipe>(&recipe);
    if (!load || !load->MayRead() || load->mask() || StepOf(*load, loop) != step ||
        load->data()->type() != store->data()->type())
      continue;
    const Polynomial gap = affine.Of(store->address()) - affine.Of(load->address());
    if (gap.terms().size() != 1) continue;
    const auto& [symbols, bytes] = *gap.terms().begin();
    if (symbols.empty() && IsSmallOffset(bytes) && bytes % step == 0 && bytes / step > 0) {
      if (!best || !best->distance || bytes / step < best->distance)
        best = {store, load, bytes / step};
      continue;
    }
    if (symbols.size() != 1 || bytes != step || (best && best->distance)) continue;
    // A row skips its first pixel. In a nest, any other distance is likely to be a whole row.
    VPValue* symbol = affine.atom(symbols.front()).value;
    const bool skips_pixel =
        section.LimitDependsOn(symbol) &&
        !(affine.Of(section.limit()) * Polynomial(step) - gap).AsConstant().has_value();
    if (skips_pixel || (!best && !loop.loop().nested)) best = {store, load, std::nullopt};
  }
  return best;
}

}  // namespace vplan
