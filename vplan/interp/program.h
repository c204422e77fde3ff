// A plan in the shape in which the interpreter walks it: each value has a register, and each recipe
// knows those of its operands.

#ifndef VPLAN_INTERP_PROGRAM_H_
#define VPLAN_INTERP_PROGRAM_H_

#include <deque>
#include <vector>

#include "vplan/interp/step.h"

namespace vplan::interp {

// A loop phi. `resume` holds what the next iteration would start with.
struct Carried {
  Lanes* value;
  const Lanes* start;
  const Lanes* next;
  Lanes* resume;
};

// A block or a region.
struct Node {
  struct Edge {
    size_t to;        // Among the children of the parent.
    size_t incoming;  // Among the predecessors of `to`.
  };

  const VPBlock* block;
  std::vector<Edge> successors;
  std::vector<Step> steps;
  std::vector<Node> children;
  std::vector<Carried> carried;
  bool may_abandon = false;  // A loop with an `exit-if` of its own.
};

class Program {
 public:
  Program(const VPlan& plan, unsigned vscale);

  const Node& root() const { return root_; }
  unsigned vscale() const { return vscale_; }
  // The live-ins that are used and are not constants.
  const std::vector<const VPExternalDef*>& inputs() const { return inputs_; }

  Lanes& RegisterOf(const VPValue* value);
  // What `resume` yields for a loop phi or a canonical induction variable.
  Lanes& ResumeOf(const VPValue* value);
  uint64_t Count(llvm::ElementCount count) const {
    return uint64_t{count.getKnownMinValue()} * (count.isScalable() ? vscale_ : 1);
  }

 private:
  Lanes& NewRegister(const VPType& type);
  Node Translate(const VPBlock& block);
  Step Translate(const VPRecipe& recipe);

  unsigned vscale_;
  std::deque<Lanes> registers_;
  llvm::DenseMap<const VPValue*, Lanes*> values_;
  llvm::DenseMap<const VPValue*, Lanes*> resumes_;
  std::vector<const VPExternalDef*> inputs_;
  Node root_;
};

Lane LaneOf(const VPConstant& constant);

}  // namespace vplan::interp

#endif  // VPLAN_INTERP_PROGRAM_H_
