#ifndef VPLAN_ANALYSIS_RINGS_H_
#define VPLAN_ANALYSIS_RINGS_H_

#include "llvm/ADT/APInt.h"

namespace vplan {

// Whether an index that is taken modulo `size`, or else masked with it, goes around a ring that is
// worth running in stretches. A shorter ring would end each within a vector or two, and a wider
// mask stands for a cast.
inline bool IsRingSize(const llvm::APInt& size, bool is_mask) {
  constexpr uint64_t kShortestRing = 64;
  return size.uge(kShortestRing - 1) && size.getActiveBits() <= 30 && (!is_mask || size.isMask());
}

}  // namespace vplan

#endif  // VPLAN_ANALYSIS_RINGS_H_
