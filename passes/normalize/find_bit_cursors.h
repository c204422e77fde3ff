#ifndef PASSES_NORMALIZE_FIND_BIT_CURSORS_H_
#define PASSES_NORMALIZE_FIND_BIT_CURSORS_H_

#include "passes/pass.h"
#include "vplan/ir/skeleton.h"

namespace vplan {

// Replaces a cursor that is a pointer to a word and a place in that word by functions of the index.
// The iterators of `std::vector<bool>` are such cursors. An exit that waits for the cursor to reach
// some word becomes a limit.
//
//   if (bit++ == 63) bit = 0, ++word;    =>    bit = i & 63;  word = first + (i >> 6);
PassResult FindBitCursors(const Skeleton& skeleton, const PassContext& context);

}  // namespace vplan

#endif  // PASSES_NORMALIZE_FIND_BIT_CURSORS_H_
