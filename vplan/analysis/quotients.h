#ifndef VPLAN_ANALYSIS_QUOTIENTS_H_
#define VPLAN_ANALYSIS_QUOTIENTS_H_

#include <optional>

#include "vplan/analysis/affine.h"

namespace vplan {

// The invariant `first`, if `counter` is `first + iteration` in unsigned numbers and does not wrap.
std::optional<Polynomial> StartOfCounter(VPValue* counter, AffineAnalysis& affine);

// `(first + iteration) / divisor` in unsigned numbers, where the sum does not wrap.
struct Quotient {
  static std::optional<Quotient> Of(VPValue* value, AffineAnalysis& affine);

  Polynomial first;  // It is invariant.
  uint64_t divisor;
};

}  // namespace vplan

#endif  // VPLAN_ANALYSIS_QUOTIENTS_H_
