#include "passes/blocks/lane_moves.h"

#include "llvm/ADT/SetVector.h"

namespace vplan {

Picks PicksOf(const VPRecipe& shuffle) {
  Picks picks;
  for (const int index : shuffle.list()) {
    const int width = static_cast<int>(LanesIn(shuffle.operand(0)));
    LaneOf pick = index < 0 ? LaneOf() : LaneOf{shuffle.operand(index / width), index % width};
    const VPRecipe* concat = pick.vector ? DefinedBy(pick.vector, Opcode::kConcat) : nullptr;
    if (concat) {
      const int part = static_cast<int>(LanesIn(concat->operand(0)));
      pick = {concat->operand(pick.lane / part), pick.lane % part};
    }
    picks.push_back(pick);
  }
  return picks;
}

VPValue* Window(VPValue* vector, unsigned first, unsigned count, VPBuilder& builder) {
  if (first == 0 && count == LanesIn(vector)) return vector;
  if (first % count == 0 && LanesIn(vector) % count == 0) {
    return builder.Value(Opcode::kSlice, vector, VectorOf(vector->scalar_type(), count),
                         {{Attr::kPart, first / count}});
  }
  llvm::SmallVector<int, 32> picks;
  for (unsigned lane = first; lane < first + count; ++lane)
    picks.push_back(lane < LanesIn(vector) ? static_cast<int>(lane) : -1);
  return builder.Shuffle(vector, picks);
}

VPValue* Collect(llvm::ArrayRef<LaneOf> lanes, VPBuilder& builder) {
  llvm::SmallSetVector<VPValue*, 8> sources;
  unsigned width = 0;
  for (const auto& [vector, lane] : lanes) {
    if (vector && sources.insert(vector)) width = std::max(width, LanesIn(vector));
  }
  llvm::SmallVector<int, 32> picks;
  bool is_in_order = sources.size() * width == lanes.size();
  for (const auto& [vector, lane] : lanes) {
    const auto source = llvm::find(sources, vector) - sources.begin();
    picks.push_back(vector ? static_cast<int>(source * width) + lane : -1);
    is_in_order &= !vector || picks.back() == std::ssize(picks) - 1;
  }
  llvm::SmallVector<VPValue*> parts;
  for (VPValue* source : sources) parts.push_back(Window(source, 0, width, builder));
  if (parts.size() > 2 || (parts.size() == 2 && is_in_order)) {
    const VPType all = VectorOf(parts.front()->scalar_type(), parts.size() * width);
    parts = {builder.Value(Opcode::kConcat, parts, all)};
  }
  return is_in_order ? parts.front() : builder.Shuffle(parts, picks);
}

}  // namespace vplan
