#ifndef VPLAN_IR_PLAN_H_
#define VPLAN_IR_PLAN_H_

#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/StringSet.h"
#include "vplan/ir/block.h"
#include "vplan/ir/properties.h"
#include "vplan/ir/work_budget.h"

namespace vplan {

// How far a plan has come. The verifier has rules for each phase.
enum class Phase : uint8_t {
  kScalar,      // All values are scalars.
  kPredicated,  // Vector loops have no branch but around child loops, and no `switch`.
  kVector,      // Vector loops are widened, and no side effect precedes an `exit-if`.
  kLowered,     // Symbolic and region values are materialized.
};

// What is known of two alias classes, weakest first.
enum class Separation : uint8_t {
  kNone,
  kApart,     // A guard ensures that they do not overlap in iterations that run in lockstep.
  kGuarded,   // A guard ensures that they never overlap.
  kDisjoint,  // They never overlap, by the source's rules.
};

// What the source asks for, through pragmas and flags.
struct Hints {
  bool forced = false;   // Vectorize even at a loss.
  bool reorder = false;  // Floating-point reductions may be reordered.
  unsigned width = 0;    // 0 leaves it open, as for the next.
  unsigned interleave = 0;
  std::optional<bool> scalable;
  std::optional<bool> fold_tail;
  bool optimize_size = false;
  bool exact_accesses = false;  // A sanitizer or memory tags forbid reading ahead.
  unsigned rivals = 0;  // The other loops of its function. The more there are, the colder each is.
  unsigned guard_failures = 0;   // From a profile, in thousandths of the runs.
  bool measured_guards = false;  // That figure takes the place of the guards' own guesses.
};

// A function that applies `scalar` to each lane of its vector arguments.
struct VectorVariant {
  const LiveIn* scalar;
  const LiveIn* vector;
  llvm::ElementCount lanes;
  bool masked;
};

// All that a plan holds beside its blocks.
struct PlanInfo {
  std::string function;
  std::string file;  // The loop's source file, or empty.
  std::string triple;
  std::string cpu;
  std::string features;
  Phase phase = Phase::kScalar;
  Hints hints;
  std::vector<VectorVariant> variants;
  std::map<std::pair<int64_t, int64_t>, Separation> separations;  // The lower class first.
  Properties established = 0;  // Empty again from the vector phase on.
};

// A loop with all that surrounds it: guards, vector loops, scalar remainder and exits.
class VPlan {
 public:
  explicit VPlan(llvm::LLVMContext& context);
  VPlan(const VPlan&) = delete;
  VPlan& operator=(const VPlan&) = delete;
  ~VPlan();

  // Shares the live-in descriptions, and keeps recipe ids and block names.
  std::unique_ptr<VPlan> Clone() const;

  llvm::LLVMContext& context() const { return context_; }
  llvm::Type* index_type() const { return IntType(kIndexBits); }
  llvm::Type* mask_type() const { return IntType(1); }
  llvm::Type* IntType(unsigned bits) const;

  PlanInfo& info() { return info_; }
  const PlanInfo& info() const { return info_; }
  VPRegionBlock& root() const { return *root_; }
  VPBasicBlock* entry() const { return root_->entry(); }
  // The top-level loops of a kind, in order.
  llvm::SmallVector<VPRegionBlock*, 2> Loops(LoopKind kind) const;
  llvm::SmallVector<VPRegionBlock*, 2> VectorLoops() const { return Loops(LoopKind::kVector); }

  // The one live-in with this constant or handle; a new one if it has neither. The name of a new
  // one is made unique.
  VPExternalDef* GetLiveIn(LiveIn description);
  // This plan's value for a description that it shares with the plan it was cloned from.
  VPExternalDef* LiveInFor(const LiveIn& description);
  VPConstant* GetConstant(llvm::Constant* constant);
  VPConstant* GetInt(const llvm::APInt& value);
  // Truncates `value` to the type.
  VPConstant* GetInt(llvm::Type* type, int64_t value);
  VPConstant* GetIndex(int64_t value) { return GetInt(index_type(), value); }
  VPConstant* GetBool(bool value) { return GetInt(mask_type(), value); }
  VPConstant* GetPoison(llvm::Type* type);
  // The live-ins that are not constants, used or not, in the order in which they were described.
  std::vector<const LiveIn*> Inputs() const;

  Separation SeparationOf(const VPRecipe& a, const VPRecipe& b) const;
  void Separate(int64_t class_a, int64_t class_b, Separation separation);

  // While a pass runs, traversals and analyses charge their steps to the loop's budget. A pass that
  // repeats such work asks `OutOfBudget` on the way, and may then stop wherever it is.
  void set_budget(WorkBudget* budget) { budget_ = budget; }
  void Spend(uint64_t steps) const {
    if (budget_) budget_->Spend(steps);
  }
  bool OutOfBudget() const { return budget_ && budget_->exhausted(); }

  unsigned NewRecipeId() { return ++last_recipe_id_; }
  std::string NewBlockName(llvm::StringRef wanted);
  void ReleaseBlockName(llvm::StringRef name) { block_names_.erase(name); }

 private:
  struct LiveInPool {
    std::deque<LiveIn> descriptions;
    llvm::DenseMap<const void*, const LiveIn*> by_key;
    llvm::StringSet<> names;
  };

  llvm::LLVMContext& context_;
  PlanInfo info_;
  std::shared_ptr<LiveInPool> pool_;
  llvm::DenseMap<const LiveIn*, std::unique_ptr<VPExternalDef>> live_ins_;
  llvm::StringSet<> block_names_;
  unsigned last_recipe_id_ = 0;
  WorkBudget* budget_ = nullptr;
  std::unique_ptr<VPRegionBlock> root_;
};

}  // namespace vplan

#endif  // VPLAN_IR_PLAN_H_
