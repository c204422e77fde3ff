// What a run has measured of a loop, or its author has said. None of it bears on what is legal.

#ifndef VPLAN_FRONTEND_LOOP_PROFILE_H_
#define VPLAN_FRONTEND_LOOP_PROFILE_H_

#include <optional>
#include <vector>

#include "vplan/ir/block.h"

namespace llvm {
class Loop;
}  // namespace llvm

namespace vplan {

enum class Heat : uint8_t { kUnknown, kCold, kHot };

struct LoopProfile {
  std::vector<TripShare> trips;            // The shortest first.
  uint64_t stretch = 0;                    // The iterations between two side exits, or 0.
  std::optional<uint64_t> guard_failures;  // In thousandths of the runs.
  Heat heat = Heat::kUnknown;
};

// It travels in the loop's metadata, and so reaches the copies of the loop too.
void WriteLoopProfile(llvm::Loop& loop, const LoopProfile& profile);
LoopProfile ReadLoopProfile(const llvm::Loop& loop);

}  // namespace vplan

#endif  // VPLAN_FRONTEND_LOOP_PROFILE_H_
