// Shows that each shape of a nest does what the nest as written does.

#ifndef VPLAN_INTERP_NESTS_CHECK_TREE_H_
#define VPLAN_INTERP_NESTS_CHECK_TREE_H_

#include <optional>
#include <string>

#include "vplan/nest/text.h"

namespace vplan::nest {

struct TreeVerdict {
  // False if the guard is too hard to pass, or the nest too long, for any run.
  bool checked = false;
  std::optional<size_t> wrong;  // The first such version.
  std::string difference;       // With the parameters that show it.
};

// Tries small counts, and for the chosen version also a count that is longer than a cache block.
// A version must store the same values, and touch no element that the first does not.
TreeVerdict CheckVersions(const History& history, const Names& names);

}  // namespace vplan::nest

#endif  // VPLAN_INTERP_NESTS_CHECK_TREE_H_
