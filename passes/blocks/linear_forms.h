#ifndef PASSES_BLOCKS_LINEAR_FORMS_H_
#define PASSES_BLOCKS_LINEAR_FORMS_H_

#include <optional>
#include <vector>

#include "passes/blocks/likeness.h"

namespace vplan {

// Integers that are sums of like terms, though LLVM has bracketed each in another way, left out a
// term that is 0, or made a shift of a product:
//
//   a0 + 3 * b0,  (b1 << 1) - a1,  a2    =>    [a0, a1, a2] * [1, -1, 1] + [b0, b1, 0] * [3, 2, 0]
struct LinearForms {
  struct Column {
    Bundle terms;  // Null where a lane has none.
    llvm::SmallVector<uint64_t, 8> factors;
  };

  // Null if the lanes have too little in common.
  static std::optional<LinearForms> Of(const Bundle& lanes, const Likeness& likeness);

  bool IsFull() const;

  std::vector<Column> columns;
  llvm::SmallVector<uint64_t, 8> constants;
};

}  // namespace vplan

#endif  // PASSES_BLOCKS_LINEAR_FORMS_H_
