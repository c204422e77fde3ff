#ifndef PASSES_SUPPORT_FIRST_ITERATION_H_
#define PASSES_SUPPORT_FIRST_ITERATION_H_

#include "llvm/ADT/DenseSet.h"
#include "vplan/ir/skeleton.h"

namespace vplan {

// Computes in the entry block what the values of a predicated loop are in its first iteration, and
// in the first of each child loop.
//
// A load there gives what memory held before the loop. That differs from the first iteration's
// value only if a store before it overlaps it. So another load that depends on it is masked by a
// test of that, and the test becomes a guard.
class FirstIteration {
 public:
  // The loop is the source's only if `premise` is true, or null. Else nothing may be loaded.
  explicit FirstIteration(const Skeleton& skeleton, VPValue* premise = nullptr);

  // Whether `Of` can compute `value`.
  bool Knows(const VPValue* value) const {
    return !skeleton_.loop->Defines(value) || known_.contains(value);
  }
  VPValue* Of(VPValue* value);

  // Whether `Of` can perform `load`. Unless it `Knows` the result too, no test tells if that is
  // stale.
  bool CanPerform(const VPRecipe& load) const { return placed_.contains(&load); }

  // Whether a store of the first iteration may change what `load` then reads.
  bool MayBeStale(const VPRecipe& load) const { return !StoresBefore(load).empty(); }

  // The condition under which all the values that `Of` has given are right, or null for always.
  VPValue* AreRight();

 private:
  struct Copy {
    VPValue* value;
    bool may_be_stale;  // A store may have changed one of the loads behind it.
  };

  Copy CopyOf(VPValue* value);
  Copy CopyMask(const VPMemoryRecipe& load);
  Copy CopyLoad(VPMemoryRecipe& load);
  llvm::SmallVector<const VPMemoryRecipe*> StoresBefore(const VPRecipe& load) const;
  // The condition under which the first iteration takes none of the exits that the limit replaces.
  VPValue* IsEntered();
  // The condition under which no load so far is stale.
  VPValue* AreFresh();
  VPValue* AreApart(const VPMemoryRecipe& store, const VPMemoryRecipe& load);

  Skeleton skeleton_;
  VPValue* premise_;
  llvm::SmallVector<VPValue*> masks_;  // Of the loads in the entry block.
  llvm::SmallVector<const VPMemoryRecipe*> accesses_;
  llvm::DenseSet<const VPValue*> known_;
  llvm::DenseSet<const VPRecipe*> placed_;  // The loads whose address and masks are known.
  llvm::DenseMap<const VPValue*, Copy> copies_;
  llvm::SmallVector<VPMemoryRecipe*> untested_;  // Loads that may be stale.
  VPValue* are_fresh_;
};

// The recipes of a loop that its addresses, and perhaps its exits, are made of, through phis too.
llvm::DenseSet<const VPRecipe*> SteeringRecipes(const VPRegionBlock& loop, bool exits_too = true);

}  // namespace vplan

#endif  // PASSES_SUPPORT_FIRST_ITERATION_H_
