#ifndef PASSES_UPDATES_H_
#define PASSES_UPDATES_H_

#include <optional>

#include "vplan/ir/combiner.h"
#include "vplan/ir/overlays.h"

namespace vplan {

// `*address = combiner(*address, term)` in integers, where nothing else uses the old or the new
// value. Such updates may run in any order.
struct MemoryUpdate {
  static std::optional<MemoryUpdate> Of(VPMemoryRecipe& store) {
    VPRecipe* step = store.MayWrite() ? store.data()->def() : nullptr;
    const std::optional<Combiner> combiner = step ? CombinerOf(*step) : std::nullopt;
    if (!combiner || !step->result()->HasOneUse() || !store.data()->scalar_type()->isIntegerTy()) {
      return std::nullopt;
    }
    for (const unsigned side : {0, 1}) {
      auto* load = DefinedBy<VPMemoryRecipe>(step->operand(side));
      if (load && load->address() == store.address() && load->result()->HasOneUse()) {
        return MemoryUpdate{load, step, &store, *combiner, step->operand(1 - side)};
      }
    }
    return std::nullopt;
  }

  VPMemoryRecipe* load;
  VPRecipe* step;
  VPMemoryRecipe* store;
  Combiner combiner;
  VPValue* term;
};

}  // namespace vplan

#endif  // PASSES_UPDATES_H_
