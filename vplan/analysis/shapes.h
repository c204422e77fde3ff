#ifndef VPLAN_ANALYSIS_SHAPES_H_
#define VPLAN_ANALYSIS_SHAPES_H_

#include "llvm/ADT/DenseSet.h"
#include "vplan/ir/block.h"

namespace vplan {

// How a value differs between iterations of a loop that run in lockstep.
enum class Shape : uint8_t {
  kUniform,  // Not at all, though it may change in a child loop.
  kStrided,  // By a uniform step.
  kVarying,
};

// The shapes of a predicated loop's values. Lanes that took different branches meet in selects, and
// lanes that left a child loop early in the phis of `make-child-loops-uniform`, so data flow tells
// all. Values made after the analysis count as uniform.
class Shapes {
 public:
  explicit Shapes(const VPRegionBlock& loop);

  Shape Of(const VPValue* value) const;
  bool IsUniform(const VPValue* value) const { return !varying_.contains(value); }

 private:
  const VPRegionBlock& loop_;
  llvm::DenseSet<const VPValue*> varying_;
};

}  // namespace vplan

#endif  // VPLAN_ANALYSIS_SHAPES_H_
