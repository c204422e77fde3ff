// Runs a version of a nest. It shares no code with the backend.
//
// Reshaping moves operations but never changes one. So an operation here gives a digest of its
// operands, and not a number. Two versions then agree only if each result comes from the same
// operations in the same order, which also catches a reordered sum that rounding would hide.

#ifndef VPLAN_INTERP_NESTS_RUN_TREE_H_
#define VPLAN_INTERP_NESTS_RUN_TREE_H_

#include <map>
#include <string>

#include "llvm/ADT/DenseSet.h"
#include "vplan/interp/memory.h"
#include "vplan/nest/history.h"

namespace vplan::nest {

using Parameters = std::map<Symbol, int64_t>;

// It wraps around, as an address does.
int64_t EvaluateWith(const Polynomial& polynomial, llvm::function_ref<uint64_t(Symbol)> value_of);

struct TreeOutcome {
  bool ran_out = false;  // Of steps.
  std::string fault;     // Empty if there was none.
  Memory memory;         // What was stored is marked kWritten. It leaves out scratch space.
  llvm::DenseSet<uint64_t> touched;  // The addresses of all loads and stores there.
  Lanes results;
  uint64_t steps = 0;
};

// The arrays lie far apart, as the guard would have it.
struct Location {
  static Location Of(uint64_t address);
  uint64_t address() const;

  unsigned array;
  int64_t offset;
};

class TreeInterpreter {
 public:
  explicit TreeInterpreter(const std::vector<Array>& arrays) : arrays_(arrays) {}

  // The rows and lanes of a tile run in lockstep, idle ones too. A loop that claims to be
  // independent runs backward. Only the outcomes of one interpreter can be compared.
  TreeOutcome Run(const Version& version, const Parameters& parameters, uint64_t max_steps);

 private:
  class Machine;

  const std::vector<Array>& arrays_;
  llvm::DenseMap<const llvm::Value*, uint64_t> numbers_;  // In the order in which they were met.
};

}  // namespace vplan::nest

#endif  // VPLAN_INTERP_NESTS_RUN_TREE_H_
