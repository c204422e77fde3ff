#ifndef VPLAN_NEST_HISTORY_H_
#define VPLAN_NEST_HISTORY_H_

#include <string>
#include <vector>

#include "vplan/nest/tree.h"

namespace vplan::nest {

// One way to run a nest. Its expressions belong to the nest's tree.
struct Version {
  std::string name;  // In the words of a remark: "interchanged, tile of 6 x 16".
  double cycles = 0;
  Nodes body;
  std::vector<const Expr*> results;
};

// All the shapes that were priced for a nest, for those who watch or check the choice.
struct History {
  std::vector<Version> versions;  // The first is the nest as written.
  size_t chosen = 0;
  std::vector<Array> arrays;  // With the scratch space of all versions.
  Guard guard;                // What all versions need to be right, whether or not they pay.
};

}  // namespace vplan::nest

#endif  // VPLAN_NEST_HISTORY_H_
