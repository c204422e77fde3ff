// What the search for inputs can learn from a plan without running it.

#ifndef VPLAN_INTERP_SURVEY_H_
#define VPLAN_INTERP_SURVEY_H_

#include <vector>

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/MapVector.h"
#include "vplan/interp/lane.h"
#include "vplan/ir/plan.h"

namespace vplan::interp {

// What a live-in or a loaded value goes into.
enum Purpose : uint8_t {
  kForCount = 1 << 0,       // The trip count of an outermost loop.
  kForExit = 1 << 1,        // An exit of an outermost loop that has no count.
  kForInnerBound = 1 << 2,  // An exit of a child loop.
  kForAddress = 1 << 3,
  kForAmount = 1 << 4,  // A divisor, or the distance of a shift.
};

// The accesses through one pointer live-in.
struct Stream {
  std::vector<const VPMemoryRecipe*> accesses;
  int64_t align = 1;
  int64_t element_bytes = 1;
  bool written = false;
};

// All lists are in the order of the plan's text.
struct Survey {
  explicit Survey(const VPlan& plan);

  unsigned PurposesOf(const VPValue* value) const { return purposes.lookup(value); }
  // Whether a fact of the plan forbids the two to overlap.
  bool AreDisjoint(const Stream& a, const Stream& b) const;

  const VPlan& plan;
  std::vector<const VPExternalDef*> inputs;  // All but constants, tables and callees.
  llvm::MapVector<const VPValue*, Stream> streams;
  llvm::DenseMap<const VPValue*, unsigned> purposes;
  std::vector<const VPConstant*> constants;
  std::vector<const VPMemoryRecipe*> safe_loads;
  std::vector<const VPValue*> never_poison;

  // An outermost loop runs `value + more` iterations at most.
  struct Bound {
    const VPValue* value;
    uint64_t more;
  };
  std::vector<Bound> bounds;
  uint64_t max_trips = 0;  // 0 if unknown.
  bool searches = false;   // An outermost loop has an exit with no count.

  llvm::DenseSet<const VPRecipe*> reorderable;  // Floating-point sums and products.
  bool open_zeros = false;                      // The sign of a floating-point zero may be open.
};

// The pointer live-ins from which `address` may be derived.
llvm::SmallVector<const VPValue*> RootsOf(const VPValue* address);

}  // namespace vplan::interp

#endif  // VPLAN_INTERP_SURVEY_H_
