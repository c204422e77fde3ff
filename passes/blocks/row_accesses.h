#ifndef PASSES_BLOCKS_ROW_ACCESSES_H_
#define PASSES_BLOCKS_ROW_ACCESSES_H_

#include <map>
#include <set>

#include "passes/blocks/lane_moves.h"
#include "passes/blocks/likeness.h"
#include "passes/blocks/overlaps.h"

namespace vplan {

// Makes the vector loads and stores of a block, each of which covers a piece of one row, and puts
// them in an order that is right.
class RowAccesses {
 public:
  RowAccesses(const BlockView& view, const PassContext& context, Places& places);

  // A vector of what these loads yield. Null if they are too scattered.
  VPValue* Load(const Bundle& loads, llvm::function_ref<VPValue*(const Bundle&)> pack_masks);
  // Replaces consecutive stores. `mask` may be null.
  void Store(llvm::ArrayRef<VPMemoryRecipe*> stores, VPValue* data, VPValue* mask);
  bool IsReplaced(const VPRecipe& store) const { return replaced_.contains(&store); }

  // Sorts the body so that each value is made when it is first needed, and drops what is not.
  // Accesses that thereby pass each other get a guard.
  std::optional<Refusal> Finish();

 private:
  class Scheduler;
  using Accesses = llvm::SmallVector<const VPMemoryRecipe*, 4>;
  // The bytes of loads that lie close together in a row.
  struct Run {
    int64_t begin;
    int64_t end;
  };

  Run RunAround(const VPMemoryRecipe& load);
  std::optional<int64_t> WindowFor(llvm::ArrayRef<VPValue*> loads);
  bool CanLoadAhead(const VPMemoryRecipe& load, unsigned lanes);
  LaneOf FromPiece(const VPMemoryRecipe& load, int64_t begin, unsigned lanes);
  VPValue* LoadMasked(const Bundle& loads, llvm::function_ref<VPValue*(const Bundle&)> pack_masks);

  const BlockView view_;
  const PassContext& context_;
  Places& places_;
  Overlaps overlaps_;
  const std::vector<VPMemoryRecipe*> scalars_;
  // From the begin of each run to its end: by row, and by whether masked loads are left out.
  std::map<std::pair<unsigned, bool>, std::map<int64_t, int64_t>> runs_;
  std::map<std::tuple<unsigned, int64_t, unsigned, llvm::Type*>, VPRecipe*> pieces_;
  llvm::DenseMap<const VPRecipe*, Accesses> members_;  // What each vector access stands for.
  llvm::DenseSet<const VPRecipe*> replaced_;
};

}  // namespace vplan

#endif  // PASSES_BLOCKS_ROW_ACCESSES_H_
