#ifndef PASSES_NORMALIZE_UNSIGN_DIVISIONS_H_
#define PASSES_NORMALIZE_UNSIGN_DIVISIONS_H_

#include "passes/pass.h"
#include "vplan/ir/skeleton.h"

namespace vplan {

// Guards that a counter is not negative where an address divides it as a signed number. The
// division is then an unsigned one, which later passes know. `std::vector<bool>` finds its words
// this way.
//
//   words[(ptrdiff_t)i / 64 - (i % 64 < 0)]    =>    words[i >> 6]
PassResult UnsignDivisions(const Skeleton& skeleton, const PassContext& context);

}  // namespace vplan

#endif  // PASSES_NORMALIZE_UNSIGN_DIVISIONS_H_
