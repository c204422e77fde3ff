// The state of `widen`, shared by its files: one for each family of recipes.

#ifndef PASSES_WIDEN_WIDENER_H_
#define PASSES_WIDEN_WIDENER_H_

#include <functional>
#include <map>
#include <optional>
#include <vector>

#include "vplan/analysis/shapes.h"
#include "vplan/ir/builder.h"
#include "vplan/ir/refusal.h"
#include "vplan/target/target.h"

namespace vplan {

struct Scan;

// Builds the wide recipes of one loop beside the scalar ones, in order, and then drops those.
// Arguments named `value` are values of the scalar loop.
class Widener {
 public:
  Widener(VPRegionBlock& loop, const Target& target);

  std::optional<Refusal> Run();

  VPRegionBlock& loop() const { return loop_; }
  VPlan& plan() const { return loop_.plan(); }
  const Target& target() const { return target_; }
  llvm::ElementCount lanes() const { return lanes_; }
  bool IsUniform(const VPValue* value) const { return shapes_.IsUniform(value); }
  VPType VectorType(const VPValue* value) const {
    return VPType::Vector(value->scalar_type(), lanes_);
  }
  VPType LanesType(const VPValue* value) const {
    return VPType::Lanes(value->scalar_type(), lanes_);
  }
  VPBuilder InPreheader() const { return VPBuilder::AtEnd(loop_.preheader()); }

  // A value that has been widened, in the form asked for. Conversions go right after its
  // definition.
  VPValue* Vector(VPValue* value);
  VPValue* Lanes(VPValue* value);  // A scalar if it is uniform.
  VPValue* FirstLane(VPValue* value, VPBuilder& builder);
  VPValue* VectorMask(const VPRecipe& recipe) {
    return recipe.mask() ? Vector(recipe.mask()) : nullptr;
  }
  // In the exit block: the lane of `wide` that ran the last iteration.
  VPValue* LastIteration(VPValue* wide, VPBuilder& after) const;

  // Records the wide form of `value`.
  void Define(const VPValue* value, VPValue* wide);
  // Whether no family has dealt with `recipe` yet.
  bool IsOrdinary(const VPRecipe& recipe) const {
    return !skipped_.contains(&recipe) && !actions_.contains(&recipe);
  }
  // Takes a scalar recipe out of the walk, since its family has dealt with it.
  void Skip(const VPRecipe* recipe) { skipped_.insert(recipe); }
  bool IsSkipped(const VPRecipe* recipe) const { return skipped_.contains(recipe); }
  // Calls `action` in place of widening `recipe`, when the walk gets there.
  void Instead(const VPRecipe* recipe, std::function<void()> action) {
    actions_[recipe] = std::move(action);
  }
  // Calls `action` when the wide form of `value` is first asked for; it must `Define` it.
  void OnDemand(const VPValue* value, std::function<void()> action) {
    on_demand_[value] = std::move(action);
  }
  // Calls `action` after the walk.
  void Finally(std::function<void()> action) { final_actions_.push_back(std::move(action)); }

  // A scalar recipe per lane.
  void Replicate(VPRecipe& recipe);

 private:
  struct Forms {
    VPValue* vector = nullptr;
    VPValue* lanes = nullptr;
  };

  void ChooseLanes(llvm::ArrayRef<VPRecipe*> recipes);
  void WidenRecipe(VPRecipe& recipe);
  void WidenElementwise(VPRecipe& recipe);
  void WidenCall(VPRecipe& call);
  void WidenPhi(VPRecipe& phi);
  void KeepScalar(VPRecipe& recipe);
  VPValue* WidenInduction(VPInductionRecipe& induction);
  VPBuilder AfterDefinition(VPValue* value) const;
  Forms FormsOf(VPValue* value);

  VPRegionBlock& loop_;
  const Target& target_;
  const Shapes shapes_;
  const llvm::ElementCount lanes_;
  llvm::DenseMap<const VPValue*, Forms> forms_;
  llvm::DenseSet<const VPRecipe*> replicated_;
  llvm::DenseSet<const VPRecipe*> kept_;
  llvm::DenseSet<const VPRecipe*> skipped_;
  std::map<const VPRecipe*, std::function<void()>> actions_;
  std::map<const VPValue*, std::function<void()>> on_demand_;
  std::vector<std::function<void()>> final_actions_;
  std::optional<Subject> too_early_;  // A value that was asked for before it was widened.
};

// The families. All but the last run before the walk, and tell the widener what to do during it.
std::optional<Refusal> WidenRecurrence(VPLoopPhiRecipe& phi, Widener& widener);
void WidenDelayLines(Widener& widener);
void WidenGroups(Widener& widener);
void WidenPeriodicLoads(Widener& widener);
void WidenRings(Widener& widener);
void WidenStretchedLoads(Widener& widener);
void WidenClassTests(Widener& widener);
std::optional<Refusal> WidenDivided(Widener& widener);
std::optional<Refusal> WidenSerialAccesses(Widener& widener);
void WidenAccess(VPMemoryRecipe& memory, Widener& widener);
// Runs on a loop with early exits, when all loops are widened.
std::optional<Refusal> TestPages(VPRegionBlock& loop, const Target& target);

// A memory recipe like `model`, which has its alignment, alias class and metadata.
VPRecipe* CreateLike(const VPMemoryRecipe& model, Opcode opcode, llvm::ArrayRef<VPValue*> operands,
                     llvm::ArrayRef<VPType> results, VPValue* mask, VPBuilder& builder);
// The lowest address is aligned only as far as the step from an accessed one allows.
void LimitAlignment(VPRecipe& recipe, int64_t bytes);

// The kinds of recurrence. Those that return a bool say whether the scan is of their kind.
void WidenPrevious(VPLoopPhiRecipe& phi, Widener& widener);
void WidenSelection(VPLoopPhiRecipe& phi, Widener& widener);
std::optional<Refusal> WidenCounter(VPLoopPhiRecipe& phi, Widener& widener);
std::optional<Refusal> WidenScan(const Scan& scan, Widener& widener);
bool WidenChain(const Scan& scan, Widener& widener);
bool WidenLimitedSum(const Scan& scan, Widener& widener);
std::optional<Refusal> WidenSerial(VPLoopPhiRecipe& phi, Widener& widener);

}  // namespace vplan

#endif  // PASSES_WIDEN_WIDENER_H_
