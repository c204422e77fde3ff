#ifndef PASSES_BLOCKS_LANE_MOVES_H_
#define PASSES_BLOCKS_LANE_MOVES_H_

#include "vplan/ir/builder.h"

namespace vplan {

// A lane of a vector. Without a vector, it stands for poison.
struct LaneOf {
  VPValue* vector = nullptr;
  int lane = 0;
};

inline unsigned LanesIn(const VPValue* vector) { return vector->type().lanes.getFixedValue(); }

inline VPType VectorOf(llvm::Type* scalar, size_t lanes) {
  return VPType::Vector(scalar, llvm::ElementCount::getFixed(lanes));
}

// The lanes from `first` on, as a vector of `count`. Those that `vector` does not have are poison.
VPValue* Window(VPValue* vector, unsigned first, unsigned count, VPBuilder& builder);

// A vector of these lanes. More than two sources are laid end to end for one shuffle, which
// `route-shuffles` later takes apart.
VPValue* Collect(llvm::ArrayRef<LaneOf> lanes, VPBuilder& builder);

}  // namespace vplan

#endif  // PASSES_BLOCKS_LANE_MOVES_H_
