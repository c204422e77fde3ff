#ifndef PASSES_RECURRENCES_DEFER_REMAINDERS_H_
#define PASSES_RECURRENCES_DEFER_REMAINDERS_H_

#include "passes/pass.h"
#include "vplan/ir/skeleton.h"

namespace vplan {

// Lets the sums of a checksum such as Adler's or Fletcher's grow, and takes their remainders once,
// after the loop. A limit keeps them from overflowing, so this suits only a plan that resumes.
//
//   a = (a + x) % m;  b = (b + a) % m    =>    a += x;  b += a
//
// `if (a >= m) a -= m` is a remainder too, where no term is above m.
PassResult DeferRemainders(const Skeleton& skeleton, const PassContext& context);

}  // namespace vplan

#endif  // PASSES_RECURRENCES_DEFER_REMAINDERS_H_
