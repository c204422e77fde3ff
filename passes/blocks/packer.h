#ifndef PASSES_BLOCKS_PACKER_H_
#define PASSES_BLOCKS_PACKER_H_

#include <map>
#include <vector>

#include "passes/blocks/linear_forms.h"
#include "passes/blocks/row_accesses.h"
#include "vplan/analysis/ranges.h"

namespace vplan {

// Turns bundles of scalars into vector code, from the users down to the loads.
//
// A bundle starts out as a `build` of its scalars. If those are alike, one vector operation on the
// bundles of their operands takes its place. Those that differ wait until nothing else is left, and
// are then sorted into new bundles that are alike, which is how a transposition comes about:
//
//   [a0 + b0, a0 - b0], [a1 + b1, a1 - b1]    =>    shuffles of [a0, a1] + [b0, b1], [a0, a1] - [b0, b1]
//
// New recipes go to the end of the body in no order. `RowAccesses::Finish` sorts them.
class Packer {
 public:
  Packer(const BlockView& view, unsigned most_lanes, const Likeness& likeness, RowAccesses& rows)
      : view_(view),
        most_lanes_(most_lanes),
        likeness_(likeness),
        rows_(rows),
        ranges_(view.plan()) {}

  // A vector of `lanes`. The next `Drain` may give its uses to a better one.
  VPValue* Request(const Bundle& lanes);
  void Drain();

  // The lane that holds `scalar`, if there is one that does not depend on `user`.
  std::optional<LaneOf> HomeOf(const VPValue* scalar, const VPRecipe& user) const;
  bool HasHome(const VPValue* scalar) const { return homes_.contains(scalar); }

 private:
  VPBuilder BuilderFor(const Bundle& lanes) const;
  void Replace(VPRecipe& build, VPValue* vector);
  void Settle(const Bundle& lanes, VPValue* vector);
  bool Feeds(const VPRecipe& recipe, llvm::ArrayRef<LaneOf> lanes) const;
  bool AreAlike(const Bundle& lanes, Resemblance resemblance) const;
  bool SharesOperand(const Bundle& lanes) const;

  void Expand(VPRecipe& build, bool may_wait);
  VPValue* FromHomes(const VPRecipe& build, size_t most_missing);
  VPValue* FromDistinct(const Bundle& lanes);
  VPValue* FromRows(const VPRecipe& build);
  VPValue* FromLike(const Bundle& lanes);
  VPValue* Load(const Bundle& lanes);
  VPValue* Phi(const Bundle& lanes);
  VPValue* Operation(const Bundle& lanes);
  VPValue* Alternation(const Bundle& lanes);
  VPValue* WithNeutralLanes(const Bundle& lanes);
  VPValue* Sum(const Bundle& lanes, const LinearForms& forms);

  void PackClass(const Bundle& like);
  bool Transpose();
  void PackUnlike(VPRecipe& build);

  const BlockView view_;
  const unsigned most_lanes_;
  const Likeness& likeness_;
  RowAccesses& rows_;
  const Ranges ranges_;
  std::map<Bundle, VPValue*> vectors_;
  llvm::DenseMap<const VPValue*, LaneOf> homes_;
  std::vector<VPRecipe*> fresh_;   // Builds that have not been looked at.
  std::vector<VPRecipe*> unlike_;  // Builds of scalars that differ.
  std::vector<VPRecipe*> splats_;  // Builds of one scalar.
};

}  // namespace vplan

#endif  // PASSES_BLOCKS_PACKER_H_
