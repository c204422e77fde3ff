#ifndef PASSES_BLOCKS_LANE_MOVES_H_
#define PASSES_BLOCKS_LANE_MOVES_H_

#include "vplan/ir/builder.h"

namespace vplan {

// A lane of a vector. Without a vector, it stands for poison.
struct LaneOf {
  VPValue* vector = nullptr;
  int lane = 0;
};

using Picks = llvm::SmallVector<LaneOf, 32>;

// Interleaving is one instruction on each target if it stays within blocks of so many bits.
inline constexpr unsigned kBlockBits = 128;

inline unsigned LanesIn(const VPValue* vector) { return vector->type().lanes.getFixedValue(); }

inline VPType VectorOf(llvm::Type* scalar, size_t lanes) {
  return VPType::Vector(scalar, llvm::ElementCount::getFixed(lanes));
}

// The lanes of a shuffle, seen through the vectors that were laid end to end for it.
Picks PicksOf(const VPRecipe& shuffle);

// The lanes from `first` on, as a vector of `count`. Those that `vector` does not have are poison.
VPValue* Window(VPValue* vector, unsigned first, unsigned count, VPBuilder& builder);

// A vector of these lanes. More than two sources are laid end to end for one shuffle, which
// `route-shuffles` later takes apart.
VPValue* Collect(llvm::ArrayRef<LaneOf> lanes, VPBuilder& builder);

}  // namespace vplan

#endif  // PASSES_BLOCKS_LANE_MOVES_H_
