#ifndef PASSES_BLOCKS_PLACES_H_
#define PASSES_BLOCKS_PLACES_H_

#include <map>
#include <vector>

#include "passes/blocks/block_view.h"
#include "vplan/analysis/affine.h"

namespace vplan {

// The bytes that an access touches.
struct Place {
  unsigned row;  // Addresses that differ by a constant are in one row.
  int64_t offset;
  int64_t bytes;

  int64_t end() const { return offset + bytes; }
  auto operator<=>(const Place&) const = default;
};

struct Row {
  Polynomial start;  // The address at offset 0.
  unsigned area;     // The rows that come from one pointer share an area.
  // What the accesses so far cover.
  int64_t begin;
  int64_t end;
  bool is_touched = false;  // One of them has no mask.
};

// Where the scalar accesses of a block lie. Rows and areas are numbered as they are met.
class Places {
 public:
  explicit Places(const BlockView& view) : affine_(view.loop ? *view.loop : view.plan().root()) {}

  Place Of(const VPMemoryRecipe& access);
  const Row& row(unsigned number) const { return rows_[number]; }
  const AffineAnalysis& affine() const { return affine_; }

  // The address of an access, in a form that is poison only if no access of its row runs. May be
  // null.
  VPValue* SafeAddressOf(const VPMemoryRecipe& access, VPBuilder& builder);

  // Builds `polynomial` as an i64, with `substitute` of each value that it is made of.
  VPValue* Expand(const Polynomial& polynomial, VPBuilder& builder,
                  llvm::function_ref<VPValue*(VPValue*)> substitute) const;

 private:
  AffineAnalysis affine_;
  std::vector<Row> rows_;
  std::map<Polynomial, unsigned> row_numbers_;
  std::map<unsigned, unsigned> areas_;  // By the pointer's atom.
  llvm::DenseMap<const VPRecipe*, Place> places_;
};

// The scalar loads and stores of the body, in order.
std::vector<VPMemoryRecipe*> AccessesOf(const BlockView& view);

}  // namespace vplan

#endif  // PASSES_BLOCKS_PLACES_H_
