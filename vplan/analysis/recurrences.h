#ifndef VPLAN_ANALYSIS_RECURRENCES_H_
#define VPLAN_ANALYSIS_RECURRENCES_H_

#include <optional>

#include "llvm/ADT/SetVector.h"
#include "vplan/ir/block.h"

namespace vplan {

// The recipes through which a loop phi reaches its own next value within one iteration.
class Cycle {
 public:
  explicit Cycle(VPLoopPhiRecipe& phi);

  VPLoopPhiRecipe& phi() const { return phi_; }
  // Operands before users, but for the phis of child loops. The phi itself is left out.
  llvm::ArrayRef<VPRecipe*> recipes() const { return recipes_.getArrayRef(); }
  bool empty() const { return recipes_.empty(); }
  bool Contains(const VPValue* value) const {
    return value == phi_.result() || recipes_.contains(value->def());
  }
  // A recipe of the loop that uses a value of the cycle without being part of it, or null.
  VPRecipe* FindObserver() const;

 private:
  VPLoopPhiRecipe& phi_;
  llvm::SetVector<VPRecipe*> recipes_;
};

// A cycle that amounts to `next = combiner(phi, x)`, for an x that does not depend on the phi.
struct Accumulation {
  Combiner combiner;
  Flags flags = 0;     // The fast-math flags that all steps have.
  unsigned steps = 0;  // How many times the cycle applies the combiner.
  bool fused = false;  // A step is a fused multiply-add.
  bool restarts = false;

  // Whether another order would round differently.
  bool Rounds() const { return combiner == Combiner::kFAdd || combiner == Combiner::kFMul; }
};

// Matches chains of one combiner, subtractions and selects. It does not ask whether the flags allow
// another order. If `may_restart`, a select may also take a value from off the cycle.
std::optional<Accumulation> MatchAccumulation(const Cycle& cycle, bool may_restart = false);

// What one recipe of such a cycle does: it combines `chain` with `term`.
struct AccumulationStep {
  Combiner combiner;
  VPValue* chain;
  VPValue* term;
  VPValue* factor = nullptr;  // If set, the term is multiplied by it.
  bool negated = false;
};
std::optional<AccumulationStep> MatchStep(const VPRecipe& recipe, const Cycle& cycle);

}  // namespace vplan

#endif  // VPLAN_ANALYSIS_RECURRENCES_H_
