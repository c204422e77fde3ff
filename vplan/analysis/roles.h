// Typed views of the cycles that a loop phi's {role} stands for.

#ifndef VPLAN_ANALYSIS_ROLES_H_
#define VPLAN_ANALYSIS_ROLES_H_

#include <optional>

#include "vplan/ir/block.h"

namespace vplan {

// A recurrence with an associative step, whose running value the loop may use. The step is one of
//
//   next = {combiner} phi, term                              Role::kScan
//   next = select condition, term, phi                       Role::kScan, with no combiner
//   next = select condition, fresh, ({combiner} phi, term)   Role::kScan
//   next = smax or smin (add phi, term), bound               Role::kScan
//   next = smin (smax (add phi, term), bound), cap           Role::kScan
//   next = add (mul phi, multiplier), term                   Role::kLinear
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
  VPValue* fresh = nullptr;
  VPValue* multiplier = nullptr;
  VPValue* bound = nullptr;
  VPValue* cap = nullptr;
  VPRecipe* floor = nullptr;  // The `smax` under a cap.
  VPRecipe* inner = nullptr;  // The first recipe of a step that has several.
};

// The phis that a value passes on its way back to `phi`, and then `phi`.
llvm::SmallVector<VPLoopPhiRecipe*, 1> Delays(VPLoopPhiRecipe& phi);

// A counter is a loop phi of i64 with `next = add phi, (zext mask)`. This is its mask, or null if
// `phi` is no counter.
VPValue* CountedMask(const VPLoopPhiRecipe& phi);

// Whether `access` has the elements of a vector, or stores a record of whole bytes as an integer.
bool IsCompressible(const VPMemoryRecipe& access);

// The counter of a compressed access, whose address is `gep base, counter`; else null.
VPLoopPhiRecipe* CounterOf(const VPRecipe& access);

}  // namespace vplan

#endif  // VPLAN_ANALYSIS_ROLES_H_
