#include "vplan/ir/dominators.h"

#include <algorithm>
#include <functional>

namespace vplan {

// Every edge points forward, and a back edge changes no dominance, so one pass
// in order is enough.
DominanceTree::DominanceTree(const VPRegionBlock& region, bool backward)
    : backward_(backward), nodes_(1) {
  llvm::SmallVector<VPBasicBlock*> blocks = BasicBlocksIn(region);
  if (backward) std::reverse(blocks.begin(), blocks.end());
  for (VPBasicBlock* block : blocks) {
    const VPBlock* outer = block;
    auto edges = [&] { return backward ? outer->successors() : outer->predecessors(); };
    while (edges().empty() && outer->parent() != &region) outer = outer->parent();

    llvm::SmallVector<unsigned> sources;
    for (const VPBlock* source : edges()) {
      const auto* inner = dyn_cast<VPRegionBlock>(source);
      sources.push_back(IndexOf(!inner ? source : backward ? inner->entry() : inner->exiting()));
    }
    // Latest first, so that a chain of blocks with edges to one target is
    // climbed only once.
    llvm::sort(sources, std::greater<>());
    unsigned parent = sources.empty() ? 0 : sources.front();
    for (unsigned source : sources) parent = CommonAncestor(parent, source);
    indices_[block] = nodes_.size();
    nodes_.push_back({block, parent});
  }

  for (size_t i = nodes_.size() - 1; i > 0; --i) nodes_[nodes_[i].parent].size += nodes_[i].size;
  std::vector<unsigned> numbered(nodes_.size(), 1);
  for (Node& node : llvm::drop_begin(nodes_)) {
    node.first = nodes_[node.parent].first + numbered[node.parent];
    numbered[node.parent] += node.size;
  }
}

unsigned DominanceTree::IndexOf(const VPBlock* block) const {
  const auto* region = dyn_cast<VPRegionBlock>(block);
  return indices_.lookup(!region ? block : backward_ ? region->exiting() : region->entry());
}

unsigned DominanceTree::CommonAncestor(unsigned a, unsigned b) const {
  while (a != b) {
    unsigned& later = a > b ? a : b;
    later = nodes_[later].parent;
  }
  return a;
}

bool DominanceTree::IsAncestor(const VPBlock* a, const VPBlock* b) const {
  const Node& ancestor = nodes_[IndexOf(a)];
  const unsigned number = nodes_[IndexOf(b)].first;
  return ancestor.first <= number && number < ancestor.first + ancestor.size;
}

VPBasicBlock* DominanceTree::Parent(const VPBlock* block) const {
  return nodes_[nodes_[IndexOf(block)].parent].block;
}

}  // namespace vplan
