// A recipe made ready to run, and the families of opcodes that run it.

#ifndef VPLAN_INTERP_STEP_H_
#define VPLAN_INTERP_STEP_H_

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "vplan/interp/interpreter.h"
#include "vplan/interp/operation.h"

namespace vplan::interp {

struct Step {
  const VPRecipe* recipe;
  Operation operation;
  unsigned traits;
  Form form;
  std::vector<const Lanes*> operands;  // The mask is the last.
  std::vector<Lanes*> results;         // Each has its number of lanes already.
  const Lanes* mask = nullptr;

  size_t num_inputs() const { return operands.size() - (mask != nullptr); }
};

// The lanes that a step is to run: all, but in a replicate region.
struct LaneRange {
  size_t begin;
  size_t end;
};

// A scalar stands for all lanes.
inline const Lane& LaneOf(const Lanes& value, size_t lane) {
  return value[value.size() == 1 ? 0 : lane];
}

// Why a step is undefined.
using Trap = std::optional<std::string>;

// A run's way to memory.
struct MemoryPort {
  Memory& memory;
  RunObserver* observer;
  // If given, it receives each byte that is overwritten.
  std::vector<std::pair<uint64_t, Memory::Byte>>* journal;
};

// Loads and stores of all kinds.
Trap RunAccess(const Step& step, LaneRange lanes, const MemoryPort& port);

// Inductions and the other values that follow from a lane's number.
void RunSequence(const Step& step, LaneRange lanes);

// Changes of form, moves across lanes, and reductions.
void RunCrossLane(const Step& step);

}  // namespace vplan::interp

#endif  // VPLAN_INTERP_STEP_H_
