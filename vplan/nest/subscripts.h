#ifndef VPLAN_NEST_SUBSCRIPTS_H_
#define VPLAN_NEST_SUBSCRIPTS_H_

#include <vector>

#include "vplan/nest/tree.h"

namespace vplan::nest {

// Guesses the shape of an array from the strides of its accesses, and returns the length in bytes
// of a row, a plane and so on. Each access gets subscripts, linear in `indices`, such that
//
//   offset = subscripts[0] + lengths[0] * subscripts[1] + lengths[1] * subscripts[2] + ...
//
// or all get none. A bad guess is harmless, since the guard then fails.
std::vector<Polynomial> RecoverSubscripts(const std::vector<Access*>& accesses,
                                          const Symbols& indices);

}  // namespace vplan::nest

#endif  // VPLAN_NEST_SUBSCRIPTS_H_
