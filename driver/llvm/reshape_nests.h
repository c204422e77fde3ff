#ifndef DRIVER_LLVM_RESHAPE_NESTS_H_
#define DRIVER_LLVM_RESHAPE_NESTS_H_

#include <string>
#include <utility>
#include <vector>

#include "driver/planner/nest_planner.h"
#include "llvm/IR/ValueHandle.h"
#include "vplan/trace/trace.h"

namespace vplan {

// Changes the shape of loops before they are planned. It splits their ranges, and puts a version of
// another shape beside each nest that gains from one, behind one guard.
class ReshapedNests {
 public:
  // In a trial for the option `dispatch`, a new shape is reported to the observers, with no remark.
  explicit ReshapedNests(bool is_trial) : is_trial_(is_trial) {}

  // The loops must be simplified and in LCSSA form, and stay so. `analyses` is kept up to date.
  void Run(llvm::Function& function, llvm::FunctionAnalysisManager& analyses, const Setup& setup,
           const Pipeline& pipeline);

  bool changed() const { return changed_; }

  // Has the report on a loop say what part it plays.
  void Explain(const PlannedLoop& planned) const;
  // Whether `loop` runs only if the guard of a reshaped nest fails.
  bool IsFallback(const llvm::Loop& loop) const;

 private:
  class Reshaper;
  struct Note {
    llvm::WeakVH header;
    std::string if_vectorized;
    std::string if_not;  // Empty if the loop's own cause is the one to give.
  };

  // The shapes that were priced for the nest of the loop with this header.
  using Shapes = std::vector<std::pair<llvm::WeakVH, trace::Nest>>;

  const bool is_trial_;
  bool changed_ = false;
  std::vector<Note> notes_;
  Shapes shapes_;
};

}  // namespace vplan

#endif  // DRIVER_LLVM_RESHAPE_NESTS_H_
