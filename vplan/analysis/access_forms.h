// Typed views of the addresses and updates that an {access} stands for.

#ifndef VPLAN_ANALYSIS_ACCESS_FORMS_H_
#define VPLAN_ANALYSIS_ACCESS_FORMS_H_

#include <optional>

#include "llvm/ADT/SetVector.h"
#include "vplan/analysis/ranges.h"
#include "vplan/ir/plan.h"

namespace vplan {

// `*address = combiner(*address, term)` in integers, where nothing else uses the old or the new
// value. Such updates may run in any order.
struct MemoryUpdate {
  static std::optional<MemoryUpdate> Of(VPMemoryRecipe& store);

  VPMemoryRecipe* load;
  VPRecipe* step;
  VPMemoryRecipe* store;
  Combiner combiner;
  VPValue* term;
};

// An update of a word of a bitmap, which may first clear bits: `combiner(*address & ~cleared,
// term)`.
struct BitUpdate : MemoryUpdate {
  static std::optional<BitUpdate> Of(VPMemoryRecipe& store);

  VPRecipe* clearing = nullptr;  // The `and`, if there is one.
  VPValue* cleared = nullptr;
};

// A load from a table that the loop does not change, which a vector register may be able to hold.
struct TableLookup {
  static std::optional<TableLookup> Of(const VPMemoryRecipe& load);

  // The bits of an entry of up to eight bytes. Past the end they are zero.
  uint64_t Entry(size_t number) const;

  // How many entries, from the first, the index can reach. It may be more than any table has.
  uint64_t EntriesNeeded(const Ranges& ranges) const;

  VPValue* base;
  llvm::StringRef bytes;  // From entry 0 to the end of a constant. Empty for any other table.
  int64_t entry_bytes;
  VPValue* index;  // Before any extension to 64 bits.
};

// Whether a divided access suits the lanes of its loop. An update has no other form.
bool CanStayDivided(const VPMemoryRecipe& access, const VPRegionBlock& loop);

inline bool IsSerialAccess(const VPRecipe& recipe) {
  return recipe.Get<Access>(Attr::kAccess) == Access::kSerial;
}

// The accesses that `pick` accepts and all that depends on their values, in the loop's order. Null
// unless those are pure steps on the way to such accesses.
std::optional<llvm::SetVector<VPRecipe*>> SerialWork(
    const VPRegionBlock& loop, llvm::function_ref<bool(const VPRecipe&)> pick);

// The widest variant that serves `call` at `vf`, unmasked if possible, or null.
const VectorVariant* FindVariant(const VPRecipe& call, llvm::ElementCount vf);

}  // namespace vplan

#endif  // VPLAN_ANALYSIS_ACCESS_FORMS_H_
