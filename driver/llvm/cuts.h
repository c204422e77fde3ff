// Finds the points at which a loop's range is worth splitting.

#ifndef DRIVER_LLVM_CUTS_H_
#define DRIVER_LLVM_CUTS_H_

#include <vector>

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolution.h"

namespace vplan {

// In iteration t of a loop, a value is `start + t * step`, plus 1 or -1 for each iteration of some
// loops inside it.
struct Line {
  const llvm::SCEV* start;
  int64_t step;                                           // A power of two, or minus one.
  std::vector<std::pair<const llvm::SCEV*, bool>> inner;  // Back edges, and whether it rises.
};

// `value + offset`, where `value` is an i64. Null stands for the end of the type's range.
struct Limit {
  const llvm::SCEV* value = nullptr;
  int64_t offset = 0;
};

// The iterations in which a line, taken exactly, lies between two limits and has not wrapped. There
// `instruction`, if any, equals `replacement`, less `minus` and negated as stated.
struct Side {
  Line line;
  Limit low;
  Limit high;
  llvm::Instruction* instruction = nullptr;
  llvm::Value* replacement = nullptr;
  llvm::Value* minus = nullptr;
  bool negated = false;
};

// The iterations that lie on all these sides.
using Piece = std::vector<Side>;

struct Cuts {
  std::vector<Piece> pieces;  // None; the interior; or what is before and after a crossing point.
  bool crosses_memory = false;
  bool is_guess = false;  // The cuts depend on values that have nothing to do with the range.
};

// Looks for comparisons, clamps and remainders of the loop's index, and for a store that passes
// over what a load reads.
Cuts FindCuts(llvm::Loop& loop, llvm::ScalarEvolution& evolution, const llvm::LoopInfo& loops);

}  // namespace vplan

#endif  // DRIVER_LLVM_CUTS_H_
