#ifndef PASSES_SCANS_H_
#define PASSES_SCANS_H_

#include <optional>

#include "vplan/analysis/knots.h"
#include "vplan/analysis/recurrences.h"

namespace vplan {

// A recurrence with an associative step, whose running value the loop may use. The step is one of
//
//   next = {combiner} phi, term                      Role::kScan
//   next = select condition, term, phi               Role::kScan, with no combiner
//   next = smax or smin (add phi, term), bound       Role::kScan, with the start within the bound
//   next = add (mul phi, multiplier), term           Role::kLinear
//
// The phi may get `next` some iterations later, through phis of Role::kPrevious.
struct Scan {
  static constexpr unsigned kMaxLanes = 1024;

  // The scan that `phi` heads, if it has one of these forms.
  static std::optional<Scan> Of(VPLoopPhiRecipe& phi);

  VPLoopPhiRecipe& phi() const { return *phis.back(); }
  unsigned distance() const { return phis.size(); }

  llvm::SmallVector<VPLoopPhiRecipe*, 1> phis;  // The values of 1, 2... iterations ago.
  VPRecipe* step = nullptr;
  VPValue* term = nullptr;
  VPValue* condition = nullptr;
  VPValue* multiplier = nullptr;
  VPValue* bound = nullptr;
  VPRecipe* inner = nullptr;  // The `mul` or the `add` of a step that has two recipes.
};

// Whether `FormScan` would take this cycle at any distance.
bool IsScannable(const Cycle& cycle);

// Puts `knot` into one of those forms, and says whether it could.
bool FormScan(const Knot& knot);

}  // namespace vplan

#endif  // PASSES_SCANS_H_
