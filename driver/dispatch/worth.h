// The model that says whether a version pays.

#ifndef DRIVER_DISPATCH_WORTH_H_
#define DRIVER_DISPATCH_WORTH_H_

#include "driver/common/loop_report.h"
#include "llvm/Analysis/LoopInfo.h"

namespace llvm {
class ScalarEvolution;
}  // namespace llvm

namespace vplan {

// What a trial reports beside its loops: a nest that gets another shape, and a register tile in
// such a nest, which is vector code with no plan.
LoopReport NewShapeOf(const llvm::Loop& nest);
LoopReport TileOf(unsigned vector_bits);

// What a trial has shown.
struct TrialOutcome {
  static TrialOutcome Of(const llvm::Function& trial, llvm::ArrayRef<LoopReport> reports);

  // The logarithms of the gains of its innermost loops, added up: any one may be the hot one.
  double benefit = 0;
  double best_gain = 1;
  unsigned size = 0;         // Instructions.
  unsigned vectorized = 0;   // Innermost loops.
  bool left_scalar = false;  // Some innermost loop is.
  bool spans_nest = false;   // The plan or shape of an outermost loop covers those inside it.
};

// The price of a version. All figures are in the unit of `TrialOutcome::benefit`.
class VersionWorth {
 public:
  // `nest` is null for the whole function. `call` is the operations that a call takes.
  VersionWorth(const llvm::Function& function, const llvm::Loop* nest, const llvm::LoopInfo& loops,
               llvm::ScalarEvolution& evolution, unsigned call);

  // What a version gains over the code that its processors would run without it, less its own
  // code. It `serves_most` if it is for the poorest level on offer.
  double Of(const TrialOutcome& version, const TrialOutcome& poorer, bool serves_most) const;
  // What the call takes off the gain of an excerpt's first version.
  double CallPrice(const TrialOutcome& version) const;

  // An innermost loop that will run fewer iterations does not make the call. 0 if it always does.
  uint64_t fewest_trips() const { return fewest_trips_; }

 private:
  double call_;
  double instruction_price_;
  double work_ = 0;  // The instructions that the excerpt runs as scalar code.
  uint64_t fewest_trips_ = 0;
};

// The innermost loops that compete for being hot with those of `nest`.
unsigned RivalsOutside(const llvm::Loop& nest, const llvm::LoopInfo& loops);

}  // namespace vplan

#endif  // DRIVER_DISPATCH_WORTH_H_
