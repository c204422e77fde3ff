#ifndef PASSES_RESHAPE_RESHAPE_H_
#define PASSES_RESHAPE_RESHAPE_H_

#include <optional>
#include <string>
#include <vector>

#include "vplan/nest/history.h"
#include "vplan/target/target.h"

namespace vplan::nest {

struct Reshaping {
  std::vector<std::string> steps;  // In the words of a remark: "interchanged".
  bool yields_to_plan = false;     // If the loop as it is gets a plan, that is as good.
};

// Gives the tree's outermost loop the shape that is estimated to be fastest. Null if that loop is
// best left where it is, though those inside it may not be. With `force`, any gain will do.
// `history` may be null.
std::optional<Reshaping> Reshape(Tree& tree, const Target& target, bool force, History* history);

}  // namespace vplan::nest

#endif  // PASSES_RESHAPE_RESHAPE_H_
