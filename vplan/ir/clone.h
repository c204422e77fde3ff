#ifndef VPLAN_IR_CLONE_H_
#define VPLAN_IR_CLONE_H_

#include <string>

#include "llvm/ADT/DenseMap.h"
#include "vplan/ir/block.h"

namespace vplan {

// Copies blocks, within a plan or into a clone of it, and remembers what became of each value.
class Cloner {
 public:
  // A copy is named as its original, with `prefix` in place of anything up to the first dot.
  explicit Cloner(std::string prefix = "") : prefix_(std::move(prefix)) {}

  // Copies `blocks`, which share a region, into `into`: after `after`, or at the end. Only the
  // edges among them are copied.
  void CloneBlocks(llvm::ArrayRef<VPBlock*> blocks, VPRegionBlock& into, VPBlock* after);

  // Makes the copies use `to` wherever the originals use `from`.
  void Map(const VPValue* from, VPValue* to) { values_[from] = to; }
  // The copy of `value`, or `value` itself if it was not copied.
  VPValue* operator[](VPValue* value) const { return values_.lookup_or(value, value); }
  template <typename Block>
  Block* CopyOf(const Block* block) const {
    return cast<Block>(blocks_.lookup(block));
  }

 private:
  void CloneStructure(llvm::ArrayRef<VPBlock*> blocks, VPRegionBlock& into, VPBlock* after);
  void CloneRecipes(const VPBasicBlock& from);

  std::string prefix_;
  llvm::DenseMap<const VPValue*, VPValue*> values_;
  llvm::DenseMap<const VPBlock*, VPBlock*> blocks_;
};

}  // namespace vplan

#endif  // VPLAN_IR_CLONE_H_
