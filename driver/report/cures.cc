#include "driver/report/cures.h"

#include <map>
#include <set>

#include "driver/common/loop_position.h"
#include "driver/common/setup.h"
#include "driver/planner/loop_attempt.h"
#include "llvm/ADT/SetOperations.h"
#include "llvm/ADT/SetVector.h"
#include "vplan/target/tuning.h"

namespace vplan {
namespace {

// The pointers from which `address` is computed.
std::set<const VPValue*> BasesOf(const VPValue* address) {
  std::set<const VPValue*> bases;
  llvm::SetVector<const VPValue*> seen;
  seen.insert(address);
  for (size_t i = 0; i < seen.size(); ++i) {
    const VPRecipe* def = seen[i]->def();
    if (!def || def->MayRead() || def->Has(kCast)) {
      bases.insert(seen[i]);
      continue;
    }
    for (const VPValue* operand : def->operands()) {
      if (operand->scalar_type()->isPointerTy()) seen.insert(operand);
    }
  }
  return bases;
}

// Each assumption returns whether it tells the planner anything new.

// `restrict` parts accesses through different pointers, and no others. A
// pointer that the loop loads anew in each iteration has nowhere to carry it.
bool AssumeRestrict(VPlan& plan) {
  std::map<int64_t, std::set<const VPValue*>> bases;
  for (const VPRecipe* recipe : RecipesIn(plan.root())) {
    const auto* access = dyn_cast<VPMemoryRecipe>(recipe);
    if (!access || !access->HasAttr(Attr::kAliasClass)) continue;
    bases[access->Get(Attr::kAliasClass)].merge(BasesOf(access->address()));
  }
  auto is_declared = [](const std::set<const VPValue*>& pointers) {
    return llvm::all_of(pointers, std::mem_fn(&VPValue::IsDefinedOutsideLoops));
  };
  const auto before = plan.info().separations;
  for (const auto& [a, a_bases] : bases) {
    for (const auto& [b, b_bases] : bases) {
      if (a < b && (is_declared(a_bases) || is_declared(b_bases)) &&
          llvm::set_intersection(a_bases, b_bases).empty()) {
        plan.Separate(a, b, Separation::kDisjoint);
      }
    }
  }
  return plan.info().separations != before;
}

bool AssumeReorder(VPlan& plan) {
  auto carries_float = [](const VPRecipe* recipe) {
    return recipe->Is(Opcode::kLoopPhi) && recipe->result()->scalar_type()->isFloatingPointTy();
  };
  return !std::exchange(plan.info().hints.reorder, true) &&
         llvm::any_of(RecipesIn(plan.root()), carries_float);
}

bool AssumeBoth(VPlan& plan) { return AssumeRestrict(plan) && AssumeReorder(plan); }

// A scan needs more than the pragma gives.
bool AssumeAssociative(VPlan& plan) {
  bool changed = false;
  for (VPRecipe* recipe : RecipesIn(plan.root())) {
    if (!llvm::is_contained({Opcode::kFAdd, Opcode::kFSub, Opcode::kFMul}, recipe->opcode()))
      continue;
    changed |= !recipe->HasFlags(kReassoc);
    recipe->set_flags(recipe->flags() | kReassoc);
  }
  return changed;
}

// As imported, one that not every iteration performs comes after the first block of its loop.
bool HasConditionalStore(VPlan& plan) {
  return llvm::any_of(RecipesIn(plan.root()), [](const VPRecipe* recipe) {
    const VPRegionBlock& region = *recipe->parent()->parent();
    return recipe->MayWrite() && (recipe->mask() || recipe->parent() != region.entry());
  });
}

bool AssumeForced(VPlan& plan) { return !std::exchange(plan.info().hints.forced, true); }

struct Assumption {
  bool (*assume)(VPlan&);
  const char* advice;
  const char* advice_for_library = nullptr;
  bool allows_store_races = false;
};

constexpr char kFastMath[] = "if the rounding may change, compile with -ffast-math";
constexpr char kStoreRaces[] =
    "if no other thread uses the elements that the loop leaves unchanged, "
    "give VPlan the option 'allow-store-races'";

// The mildest first.
constexpr Assumption kAssumptions[] = {
    {AssumeRestrict, "if the loop's pointers never overlap, declare them 'restrict'"},
    {AssumeReorder,
     "if the rounding may change, let floating-point operations be reordered "
     "with '#pragma clang loop vectorize(enable)'",
     kFastMath},
    {AssumeBoth,
     "if the loop's pointers never overlap and the rounding may change, "
     "declare them 'restrict' and add '#pragma clang loop vectorize(enable)'"},
    {AssumeAssociative, kFastMath, kFastMath},
    {HasConditionalStore, kStoreRaces, kStoreRaces, true},
    {AssumeForced, "'#pragma clang loop vectorize(enable)' overrules the cost model"},
};

}  // namespace

std::string FindCure(const VPlan& imported, const Target& target, const Pipeline& pipeline,
                     const PlannerOptions& options, bool in_library) {
  for (const auto& [assume, own_advice, advice_for_library, races] : kAssumptions) {
    const char* advice = in_library ? advice_for_library : own_advice;
    if (!advice) continue;
    const std::unique_ptr<VPlan> plan = imported.Clone();
    if (!assume(*plan)) continue;
    const Decision decision =
        PlanLoop(*plan, target, races ? WithStoreRaces(pipeline) : pipeline, options, nullptr);
    // A pragma gets a plan even at a loss.
    if (decision.plan && decision.gain() >= tuning::kMinGain) {
      return advice + (" (estimated gain " + DescribeGain(decision.gain()) + ")");
    }
  }
  return "";
}

class CureFinder::Follower final : public LoopObserver {
 public:
  Follower(CureFinder& finder, bool in_library) : finder_(finder), in_library_(in_library) {}

  void Imported(const VPlan& plan, const Target& target) override {
    imported_ = plan.Clone();
    target_ = &target;
  }
  void Planned(const Decision& decision) override {
    if (!decision.plan)
      cure_ = FindCure(*imported_, *target_, finder_.pipeline_, PlannerOptionsOf(finder_.options_),
                       in_library_);
  }
  void Decided(const LoopReport& report, const VPlan*, const Refusal*) override {
    finder_.cures.push_back(report.verdict == LoopReport::Verdict::kDeclined ? cure_ : "");
  }

 private:
  CureFinder& finder_;
  bool in_library_;
  std::unique_ptr<VPlan> imported_;
  const Target* target_ = nullptr;
  std::string cure_;
};

std::unique_ptr<LoopObserver> CureFinder::BeginLoop(const LoopPosition& position,
                                                    const llvm::Loop*) {
  return std::make_unique<Follower>(
      *this, !position.places.empty() && IsLibraryFile(position.places.front().path));
}

}  // namespace vplan
