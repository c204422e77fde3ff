// Makes memory to fit a run, in place of guessing memory on which a run is defined. The plan runs
// in objects of no practical bound, and each byte gets its value when it is first read. Each object
// then shrinks to the part that the run needed.

#ifndef VPLAN_INTERP_EXPLORER_H_
#define VPLAN_INTERP_EXPLORER_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "vplan/interp/draws.h"
#include "vplan/interp/samples.h"

namespace vplan::interp {

// All that decides a run.
struct Scenario {
  Inputs inputs;                                    // Its memory is empty.
  llvm::DenseMap<const VPRecipe*, Style> styles{};  // Of loads.
  uint64_t lanes = 1;
  uint64_t trips = 1;  // The run is given up soon after so many iterations.
  uint64_t seed = 0;
  // The seeds of what the first iterations read. An iteration that stays in a search, or that
  // leaves it, is likely to do the same wherever its seed is put.
  std::vector<uint64_t> iteration_seeds;

  uint64_t SeedOf(uint64_t iteration) const {
    return iteration < iteration_seeds.size() ? iteration_seeds[iteration] : Mix(seed, iteration);
  }
};

struct Exploration {
  std::optional<Sample> sample;
  std::string failure;  // Why there is none.
};

// The middle of an arena.
uint64_t PointerInto(uint64_t arena);

// The fewest iterations to which the plan's counts limit its outermost loop, if any does.
std::optional<uint64_t> CountedTrips(const Survey& survey, const Inputs& inputs);

// `interpreter` is that of the surveyed plan.
Exploration Explore(const Survey& survey, Interpreter& interpreter, const Scenario& scenario);

}  // namespace vplan::interp

#endif  // VPLAN_INTERP_EXPLORER_H_
