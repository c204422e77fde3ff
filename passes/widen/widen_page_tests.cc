// A block of `load-ahead` is safe if it lies in the page of its first lane, which the source reads.
// So the loop leaves to the scalar loop before a block that does not. `widen-exits` then does
// better.

#include "passes/exits/ahead_stream.h"
#include "passes/widen/widener.h"
#include "vplan/analysis/exits.h"
#include "vplan/ir/skeleton.h"

namespace vplan {

std::optional<Refusal> TestPages(VPRegionBlock& loop, const Target& target) {
  const std::optional<Section> section = Section::Around(loop);
  if (!section) {
    return Refusal{"a loop with an early exit is not in the form that 'split-exits' leaves"};
  }
  const int64_t lanes = loop.loop().lanes().getKnownMinValue();
  llvm::SmallVector<VPRecipe*> loads;
  for (VPRecipe* recipe : RecipesIn(loop)) {
    if (!recipe->Is(Opcode::kLoadAhead)) continue;
    loads.push_back(recipe);
    if (!target.Supports(Feature::kReadAhead, recipe->result()->type()) ||
        recipe->result()->type().lanes.isScalable() ||
        2 * lanes * AheadStream::Of(*recipe)->stride() > kPageBytes ||
        (recipe->HasAttr(Attr::kFields) && lanes % 2 != 0)) {
      return Refusal{"{0} cannot read ahead in vectors of this length", {Subject::Of(*recipe)}};
    }
  }
  VPBuilder header = VPBuilder::AtStart(loop.entry());
  header.set_origin(loop.loop().origin);
  header.Create(Opcode::kExitIf, AnyCrossesPage(loads, loop.canonical_iv(), lanes, header))
      ->set_flags(kPageTest);

  // A search has no mask for its tail. What it finds past the limit does not count.
  VPRecipe* handed_on = section->HandedOn(loop.canonical_iv());
  if (handed_on && loop.loop().folded && section->HasLimit()) {
    VPBuilder after = VPBuilder::AtEnd(loop.exit_block());
    after.set_origin(loop.loop().origin);
    handed_on->SetOperand(1,
                          after.Combine(Combiner::kUMin, handed_on->operand(1), section->limit()));
  }
  return std::nullopt;
}

}  // namespace vplan
