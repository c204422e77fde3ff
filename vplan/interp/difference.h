#ifndef VPLAN_INTERP_DIFFERENCE_H_
#define VPLAN_INTERP_DIFFERENCE_H_

#include <optional>
#include <string>

#include "vplan/interp/interpreter.h"

namespace vplan {

// The first way in which `actual` is not a right result where `expected` is one, or nothing. Both
// runs left their plans. Anything may stand for poison, any NaN for another and, with `open_zeros`,
// either floating-point zero for the other.
std::optional<std::string> FindDifference(const Outcome& expected, const Outcome& actual,
                                          bool open_zeros);

// Whether LLVM leaves the sign of some floating-point zero of the plan open.
bool HasOpenZeros(const VPlan& plan);

}  // namespace vplan

#endif  // VPLAN_INTERP_DIFFERENCE_H_
