// Plans every loop of a function, and chooses in each nest the level to
// vectorize.

#ifndef DRIVER_PLANNER_NEST_PLANNER_H_
#define DRIVER_PLANNER_NEST_PLANNER_H_

#include <memory>
#include <vector>

#include "driver/planner/loop_attempt.h"
#include "llvm/IR/PassManager.h"
#include "vplan/frontend/source_loop.h"

namespace llvm {
class LoopInfo;
}  // namespace llvm

namespace vplan {

// A larger nest is planned as a whole only if a pragma or `force-outer` asks
// for it.
inline constexpr unsigned kMaxUnaskedNestInstructions = 2'000;

// LLVM's loop passes take cubic time in the depth of a nest, so a function with a deeper one is
// left as it is.
inline constexpr unsigned kMaxLoopDepth = 256;

// The metadata of a loop in which a block has been vectorized.
inline constexpr char kHoldsBlock[] = "vplan.holds_block";

bool NestsTooDeeply(const llvm::LoopInfo& loops);

struct PlannedLoop {
  llvm::Loop* loop;
  bool has_pragma;  // It asks for this loop to be vectorized.
  std::unique_ptr<LoopAttempt> attempt;
  SourceLoop source;
};

// For a copy of a nest that serves one trip count of its inner loop: that count. Else 0. A copy
// that gets no plan is not reported.
using CountOfCopy = llvm::function_ref<unsigned(const llvm::Loop&)>;

// The result is in the order of the source, and no loop in it with a plan holds
// another. It leaves out the work of vectorizers. The IR, which must be in
// LCSSA form, does not change.
std::vector<PlannedLoop> PlanNests(llvm::Function& function,
                                   llvm::FunctionAnalysisManager& analyses, const Setup& setup,
                                   const Pipeline& pipeline, CountOfCopy count_of = nullptr);

}  // namespace vplan

#endif  // DRIVER_PLANNER_NEST_PLANNER_H_
