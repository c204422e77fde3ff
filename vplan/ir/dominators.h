// Dominance among the basic blocks of a region, at any depth. Queries take
// constant time, and hold until the CFG changes. `exit-if` is no edge here.

#ifndef VPLAN_IR_DOMINATORS_H_
#define VPLAN_IR_DOMINATORS_H_

#include <vector>

#include "llvm/ADT/DenseMap.h"
#include "vplan/ir/block.h"

namespace vplan {

// What the two directions share.
class DominanceTree {
 protected:
  DominanceTree(const VPRegionBlock& region, bool backward);

  bool IsAncestor(const VPBlock* a, const VPBlock* b) const;
  VPBasicBlock* Parent(const VPBlock* block) const;

 private:
  struct Node {
    VPBasicBlock* block = nullptr;
    unsigned parent = 0;
    unsigned first = 0;  // Its subtree has the numbers from `first` to `first + size - 1`.
    unsigned size = 1;
  };

  unsigned IndexOf(const VPBlock* block) const;
  unsigned CommonAncestor(unsigned a, unsigned b) const;

  bool backward_;
  std::vector<Node> nodes_;  // A virtual root, then each block after its ancestors.
  llvm::DenseMap<const VPBlock*, unsigned> indices_;
};

// A region stands for its first block.
class Dominators : DominanceTree {
 public:
  explicit Dominators(const VPRegionBlock& region) : DominanceTree(region, false) {}

  // Whether each path to `b` passes `a`. A block dominates itself.
  bool Dominates(const VPBlock* a, const VPBlock* b) const { return IsAncestor(a, b); }
  // Null for the first block.
  VPBasicBlock* ImmediateDominator(const VPBlock* block) const { return Parent(block); }
};

// A region stands for its last block.
class PostDominators : DominanceTree {
 public:
  explicit PostDominators(const VPRegionBlock& region) : DominanceTree(region, true) {}

  // Whether each path from `b` to an end of the region passes `a`. A block
  // post-dominates itself.
  bool PostDominates(const VPBlock* a, const VPBlock* b) const { return IsAncestor(a, b); }
  // Null if the paths from `block` never meet again.
  VPBasicBlock* ImmediatePostDominator(const VPBlock* block) const { return Parent(block); }
};

}  // namespace vplan

#endif  // VPLAN_IR_DOMINATORS_H_
