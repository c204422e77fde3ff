// Runs a valid plan in any phase, by the rules of opcodes.def. It shares no code with the backend.

#ifndef VPLAN_INTERP_INTERPRETER_H_
#define VPLAN_INTERP_INTERPRETER_H_

#include <cstdint>
#include <map>
#include <memory>
#include <set>
#include <string>

#include "vplan/interp/lane.h"
#include "vplan/interp/memory.h"
#include "vplan/ir/plan.h"

namespace vplan {

struct Inputs {
  // By name, sigil included. A live-in that is missing points to its contents if it has any, and
  // else is poison.
  std::map<std::string, Lane> live_ins;
  Memory memory;
  unsigned vscale = 1;
};

struct Outcome {
  enum class End : uint8_t {
    kLeft,       // At a `leave`.
    kUndefined,  // A fault, a division by zero, or poison in an address, a mask or a branch.
    kStopped,    // At the step limit, or by the observer.
  };

  End end = End::kLeft;
  std::string problem;             // Why it did not leave.
  const VPRecipe* last = nullptr;  // The `leave`, or the recipe at which it ended.
  Lanes live_outs;                 // One per operand of the `leave`.
  Memory memory;                   // What the plan stored is marked kWritten.
  std::set<uint64_t> risky_calls;  // A digest of each call that might have trapped.
  uint64_t steps = 0;              // One per recipe and lane.
  // The iterations that each vector loop completed, if any.
  std::map<const VPRegionBlock*, uint64_t> vector_iterations;
};

// Watches a run.
class RunObserver {
 public:
  virtual ~RunObserver() = default;

  // `iteration` counts from 0 each time that the loop is entered. False stops the run.
  virtual bool BeforeIteration(const VPRegionBlock& loop, uint64_t iteration) { return true; }
  // Before one element is loaded or stored.
  virtual void BeforeAccess(const VPRecipe& recipe, uint64_t address, Memory& memory) {}
  // In a replicate region it is called once per lane, and the lanes yet to run are poison.
  virtual void AfterRecipe(const VPRecipe& recipe, llvm::ArrayRef<const Lanes*> operands,
                           llvm::ArrayRef<const Lanes*> results) {}
};

// Prepares a plan once for many runs. The plan must outlive it, unchanged.
class Interpreter {
 public:
  static constexpr uint64_t kDefaultStepLimit = 10'000'000;

  explicit Interpreter(const VPlan& plan);
  ~Interpreter();

  Outcome Run(const Inputs& inputs, RunObserver* observer = nullptr,
              uint64_t step_limit = kDefaultStepLimit);

 private:
  class Machine;

  std::unique_ptr<Machine> machine_;
};

}  // namespace vplan

#endif  // VPLAN_INTERP_INTERPRETER_H_
