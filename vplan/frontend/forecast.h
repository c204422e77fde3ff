#ifndef VPLAN_FRONTEND_FORECAST_H_
#define VPLAN_FRONTEND_FORECAST_H_

#include "vplan/ir/block.h"

namespace llvm {
class Loop;
class ScalarEvolution;
}  // namespace llvm

namespace vplan {

// Adds what can be guessed of how long `loop` runs: `expected_trips`, `ragged`, `nested`,
// `block_row` and `exit_chance`. None of it bears on what is legal.
void Forecast(llvm::Loop& loop, llvm::ScalarEvolution& evolution, LoopAttributes& attributes);

// The iterations that the scalar loop should run before a vector is tried, or 0. Most searches for
// the end of a word, a number or some spaces are over by then.
uint64_t ScalarStartOf(llvm::Loop& loop, llvm::ScalarEvolution& evolution);

}  // namespace vplan

#endif  // VPLAN_FRONTEND_FORECAST_H_
