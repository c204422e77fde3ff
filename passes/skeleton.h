// The blocks around a vector loop, as `build-skeleton` lays them out:
//
//   entry -> guards -> check -> preheader -> loop -> exit block -> done -> tail -> exit
//     |        |         +------------------------------------------^       |
//     +--------+------------------------------------------------------------+-> scalar loop
//
// The blocks from `check` to `done` are a stage. The phis of `check` take in the index and the
// recurrences; the phis of `done` hand them on. An epilogue is a second stage.

#ifndef PASSES_SKELETON_H_
#define PASSES_SKELETON_H_

#include <cstdint>
#include <limits>
#include <optional>
#include <string>

#include "vplan/ir/builder.h"

namespace vplan {

// The limit of a loop that has no trip count.
inline constexpr int64_t kNoLimit = std::numeric_limits<int64_t>::max();

struct Skeleton {
  // The first stage, if the plan has this layout.
  static std::optional<Skeleton> Of(const VPlan& plan);
  static std::optional<Skeleton> Around(VPRegionBlock& loop);

  VPValue* limit() const { return loop->iterate()->limit(); }
  bool HasLimit() const;
  bool HasEarlyExit() const;

  // The rest is for a plan with one stage.
  VPBasicBlock* guards() const { return cast<VPBasicBlock>(check->predecessors().front()); }
  VPBasicBlock* tail() const { return cast<VPBasicBlock>(done->successors().front()); }
  // Builds invariants where the guards and all stages can use them.
  VPBuilder InGuards() const { return Builder(guards()); }
  VPBuilder InCheck() const { return Builder(check); }
  // Runs the scalar loop unless `condition` holds. It may be poison where it does not matter.
  void Require(VPValue* condition, std::string why) const {
    AddGuard(guards(), condition, std::move(why));
  }
  // Skips the stage unless `condition` holds, which may depend on the stage's VF x UF.
  void RequireOfStage(VPValue* condition, std::string why) const {
    AddGuard(check, condition, std::move(why));
  }

  // Leaves the iterations from `count` on to the scalar loop. It is defined in the entry block.
  void LowerLimit(VPValue* count) const;

  // The value that `phi` has when the source loop starts.
  VPValue* InitialValue(const VPLoopPhiRecipe& phi) const;
  // The phi of `done` that hands on a loop phi or the canonical induction variable, or null.
  VPRecipe* HandedOn(const VPValue* value) const;

  VPBasicBlock* check;
  VPRegionBlock* loop;
  VPBasicBlock* done;

 private:
  VPBuilder Builder(VPBasicBlock* block) const;
  void AddGuard(VPBasicBlock* block, VPValue* condition, std::string why) const;
};

// "line:column" of a recipe, for a guard's note.
std::string PositionOf(const VPRecipe& recipe);

}  // namespace vplan

#endif  // PASSES_SKELETON_H_
