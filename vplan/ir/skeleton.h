// A typed view of the blocks around the vector loops, as `build-skeleton` lays them out:
//
//   entry -> guards -> [peel or rows] -> [channels] -> main -> [epilogue] -> [last] -> tail -> exit
//     |        |                                                                        |
//     +--------+-------------------------------------------------------> scalar loop <--+
//
// Each name from `peel` to `last` is a section: a vector loop of that Duty, with its blocks.
//
//   check -> preheader -> loop -> exit block -> done
//     +------------------------------------------^
//
// The phis of `check` take in the index and the recurrences, and those of `done` hand them on.
// Until `set-width` there is only the main section. The verifier checks this layout until `widen`.

#ifndef VPLAN_IR_SKELETON_H_
#define VPLAN_IR_SKELETON_H_

#include <cstdint>
#include <limits>
#include <optional>
#include <string>

#include "vplan/ir/builder.h"

namespace vplan {

// The limit of a loop that has no trip count.
inline constexpr int64_t kNoLimit = std::numeric_limits<int64_t>::max();

// The note on the branch before a row's section. The emitted branch has metadata of this kind.
inline constexpr char kRowTest[] = "vplan.row";

struct Section {
  // Null if the blocks around `loop` have another layout. It takes constant time.
  static std::optional<Section> Around(VPRegionBlock& loop);

  VPlan& plan() const { return loop->plan(); }
  VPValue* limit() const { return loop->iterate()->limit(); }
  bool HasLimit() const;
  bool LimitDependsOn(const VPValue* value) const;
  bool HasEarlyExit() const;
  // The block after it.
  VPBasicBlock* next() const { return cast<VPBasicBlock>(done->successors().front()); }

  VPBuilder InCheck() const { return Builder(check); }
  // Skips the section unless `condition` holds, which may depend on its VF x UF.
  void RequireOfSection(VPValue* condition, std::string why,
                        std::optional<int64_t> likelihood = {}) const {
    AddGuard(check, condition, std::move(why), likelihood);
  }

  // The value that `phi` has when the section is reached.
  VPValue* InitialValue(const VPLoopPhiRecipe& phi) const;
  // The phi of `done` that hands on a loop phi or the canonical induction variable, or null.
  VPRecipe* HandedOn(const VPValue* value) const;

  VPBasicBlock* check;
  VPRegionBlock* loop;
  VPBasicBlock* done;

 protected:
  VPBuilder Builder(VPBasicBlock* block) const;
  void AddGuard(VPBasicBlock* block, VPValue* condition, std::string why,
                std::optional<int64_t> likelihood) const;
};

// A plan that has one section. The pipeline hands this view to the passes before `set-width`.
struct Skeleton : Section {
  // Null if the plan has another layout.
  static std::optional<Skeleton> Of(const VPlan& plan);

  VPBasicBlock* guards() const { return cast<VPBasicBlock>(check->predecessors().front()); }
  VPBasicBlock* tail() const { return next(); }

  // Builds invariants where the guards and all sections can use them.
  VPBuilder InGuards() const { return Builder(guards()); }
  // Runs the scalar loop unless `condition` holds. It may be poison where it does not matter.
  // A guess has a `likelihood`, in thousandths.
  void Require(VPValue* condition, std::string why, std::optional<int64_t> likelihood = {}) const {
    AddGuard(guards(), condition, std::move(why), likelihood);
  }
  // Leaves the iterations from `count` on to the scalar loop. It is defined in the entry block.
  void LowerLimit(VPValue* count) const;
  // Whether the entry block can use `value`, once the guards have handed it the pure steps to it.
  bool MoveToEntry(VPValue* value) const;
  // A new phi of the loop that starts from `initial`, and that the section hands on.
  VPLoopPhiRecipe* Carry(VPValue* initial) const;
};

// The guards of all sections.
llvm::SmallVector<const VPRecipe*> GuardsOf(const VPlan& plan);

// Whether a guard may well fail, unlike one that rules out an odd case.
inline bool IsGuess(const VPRecipe* guard) { return guard->HasAttr(Attr::kLikelihood); }

// "line:column" of a recipe, for a guard's note.
std::string PositionOf(const VPRecipe& recipe);

}  // namespace vplan

#endif  // VPLAN_IR_SKELETON_H_
