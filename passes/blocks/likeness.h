#ifndef PASSES_BLOCKS_LIKENESS_H_
#define PASSES_BLOCKS_LIKENESS_H_

#include <array>
#include <map>
#include <unordered_map>
#include <vector>

#include "passes/blocks/places.h"

namespace vplan {

// Scalars that are to be the lanes of one vector.
using Bundle = llvm::SmallVector<VPValue*, 8>;

// How closely two scalars are computed alike: in so many of their last steps.
struct Resemblance {
  // All steps, down to loads from one area, to invariants and to constants.
  static constexpr unsigned kAllSteps = 8;

  unsigned steps;
  bool constants = false;  // Their values are the same too.
};
inline constexpr Resemblance kSameOperation = {1};

// What the scalars of a block have in common, as they were before any was packed.
class Likeness {
 public:
  Likeness(const BlockView& view, Places& places);

  // Equal for scalars that resemble each other so closely, and nearly always only for those.
  uint64_t KeyOf(const VPValue* value, Resemblance resemblance) const;
  // The higher, the better the two suit one vector.
  int Score(const VPValue* a, const VPValue* b) const;
  // An order in which the loads behind like scalars tend to be consecutive.
  bool Precedes(const VPValue* a, const VPValue* b) const;

  // Whether a vector can perform its last step.
  bool IsPackable(const VPValue* value) const { return Of(value).is_packable; }
  bool HasOneUse(const VPValue* value) const { return Of(value).has_one_use; }
  // How many terms it combines, if it is a sum or the like of integers. Else 1.
  unsigned TermsOf(const VPValue* value) const { return Of(value).terms; }
  // The operations on the longest way to it from a load.
  unsigned DepthOf(const VPValue* value) const { return Of(value).depth; }

  // The scalars that resemble each other, in the order of `values`.
  std::vector<Bundle> Classes(llvm::ArrayRef<VPValue*> values, Resemblance resemblance) const;
  // The finest classes that still have so many scalars, where there are any.
  std::vector<Bundle> FinestClasses(llvm::ArrayRef<VPValue*> values, size_t fewest) const;
  // If `value` combines elements of several areas: the like scalars of the elements beside those,
  // in order, and itself among them.
  Bundle RowAround(const VPValue* value) const;
  // Takes full bundles of like scalars out of `values`: the widest and the most alike first.
  std::vector<Bundle> TakeBundles(Bundle& values, unsigned most_lanes) const;

 private:
  struct Facts {
    // Without and with the values of constants, by steps less one.
    std::array<std::array<uint64_t, Resemblance::kAllSteps>, 2> keys = {};
    // The area, row and offset of the lowest load behind it.
    std::tuple<unsigned, unsigned, int64_t> anchor = {~0U, 0, 0};
    int64_t anchor_bytes = 0;
    unsigned position = 0;
    unsigned terms = 1;
    unsigned depth = 0;
    bool joins_areas = false;
    bool is_packable = false;
    bool has_one_use = false;
  };

  const Facts& Of(const VPValue* value) const;
  Facts Describe(const VPRecipe& recipe, Places& places) const;

  mutable std::unordered_map<const VPValue*, Facts> facts_;
  // The scalars that join areas, by their key and their anchor's row and offset. Null if several.
  std::map<std::tuple<uint64_t, unsigned, int64_t>, VPValue*> joins_;
};

// The fewest lanes that are worth a vector.
inline constexpr unsigned kFewestLanes = 4;

bool FitsLane(const llvm::Type* type);

}  // namespace vplan

#endif  // PASSES_BLOCKS_LIKENESS_H_
