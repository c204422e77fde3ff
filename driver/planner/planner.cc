#include "driver/planner/planner.h"

#include <set>

#include "driver/planner/candidate_search.h"
#include "llvm/Support/FormatVariadic.h"
#include "vplan/analysis/access_forms.h"
#include "vplan/ir/skeleton.h"
#include "vplan/target/tuning.h"

namespace vplan {
namespace {

constexpr const char* kIndirectUpdate = "indirect update";

std::vector<std::string> IdiomsOf(const VPRegionBlock& loop) {
  std::set<std::string> idioms;
  const bool has_side_exits = loop.loop().resumes && loop.loop().scalar_start == 0;
  if (loop.loop().scalar_start > 0) idioms.insert("scalar start");
  for (const VPRecipe* recipe : RecipesIn(loop)) {
    if (recipe->Is(Opcode::kExitIf)) idioms.insert(has_side_exits ? "side exit" : "early exit");
    if (recipe->Get<Access>(Attr::kAccess) == Access::kDivided && recipe->MayWrite())
      idioms.insert("bit packing");
    if (IsSerialAccess(*recipe)) idioms.insert(kIndirectUpdate);
    switch (recipe->Get<Role>(Attr::kRole)) {
      case Role::kSelected:
        idioms.insert("selection");
        break;
      case Role::kScan:
        idioms.insert("scan");
        break;
      case Role::kLinear:
        idioms.insert("multiply-add chain");
        break;
      case Role::kSerial:
        idioms.insert("serial cycle");
        break;
      default:
        break;
    }
    if (isa<VPLoopPhiRecipe>(recipe) && !recipe->note().empty()) idioms.insert(recipe->note());
  }
  if (has_side_exits && !idioms.contains("side exit")) idioms.insert("in stretches");
  return {idioms.begin(), idioms.end()};
}

bool IsForced(const VPlan& plan, const PlannerOptions& options) {
  const Hints& hints = plan.info().hints;
  const bool only_interleaves = hints.width == 1 && hints.interleave > 1;
  return options.force || options.force_vf || hints.forced || only_interleaves;
}

std::optional<Refusal> Judge(const VPlan& plan, const Decision& decision,
                             const PlannerOptions& options) {
  const Hints& hints = plan.info().hints;
  if (IsForced(plan, options)) return std::nullopt;
  if (hints.optimize_size) {
    const LoopAttributes& loop = plan.VectorLoops().front()->loop();
    const bool needs_no_tail =
        loop.folded ||
        (loop.expected_trips && loop.expected_trips == loop.max_trips && !loop.vf.isScalable() &&
         loop.max_trips % loop.lanes().getFixedValue() == 0);
    if (!needs_no_tail || !GuardsOf(plan).empty()) {
      return Refusal{
          "it would need a scalar copy beside it, and the function is optimized for size",
          {},
          Cure::kForce};
    }
  }
  const bool is_indirect = llvm::is_contained(decision.idioms, kIndirectUpdate);
  const double least = is_indirect ? tuning::kMinIndirectGain : tuning::kMinGain;
  // A very large loop is no colder for that, and its function grows no more than by a small one.
  const double bulk =
      std::min(decision.candidates[decision.chosen].cost.bulk, 1 + (1 + hints.rivals) / 4.0);
  if (decision.gain() >= std::max(least, (least - 1) / 2 + bulk)) return std::nullopt;
  if (decision.gain() >= least) {
    return Refusal{
        llvm::formatv("a gain of about {0:f2} would not repay the size of the vector code",
                      decision.gain()),
        {},
        Cure::kForce};
  }
  return Refusal{
      llvm::formatv("vector code would run at about {0:f2} times the speed of the scalar loop",
                    decision.gain()),
      {},
      Cure::kForce};
}

}  // namespace

llvm::ArrayRef<Pass> PassesOf(const Pipeline& pipeline, Stage stage) {
  auto before = [&](Stage limit) {
    return llvm::partition_point(pipeline, [&](const Pass& pass) { return pass.stage < limit; }) -
           pipeline.begin();
  };
  const auto next = static_cast<Stage>(static_cast<int>(stage) + 1);
  return llvm::ArrayRef(pipeline).slice(before(stage), before(next) - before(stage));
}

std::vector<std::string> NotesOfGuards(const VPlan& plan) {
  std::set<std::string> guards;
  for (const VPRecipe* guard : GuardsOf(plan)) guards.insert(guard->note());
  return {guards.begin(), guards.end()};
}

Decision PlanLoop(const VPlan& imported, const Target& target, const Pipeline& pipeline,
                  const PlannerOptions& options, PassObserver* observer) {
  Decision decision;
  WorkBudget budget(options.max_steps);
  PassContext context{target, {}, options.read_ahead, &budget};
  const std::unique_ptr<VPlan> prepared = imported.Clone();
  decision.scalar = PriceScalarPlan(imported, target);
  decision.refusal = RunPasses(PassesOf(pipeline, Stage::kPrepare), *prepared, context, observer);
  if (!decision.refusal && prepared->VectorLoops().empty())
    decision.refusal = Refusal{"the plan has no loop to vectorize"};
  if (decision.refusal) return decision;
  decision.idioms = IdiomsOf(*prepared->VectorLoops().front());
  decision.guards = NotesOfGuards(*prepared);

  const llvm::ArrayRef<Pass> passes = PassesOf(pipeline, Stage::kCandidate);
  std::unique_ptr<VPlan> plan = SearchCandidates(*prepared, context, passes, options, decision);
  if (budget.exhausted()) {
    decision.refusal = decision.candidates.back().refusal;
    return decision;
  }
  if (!plan) {
    decision.refusal = decision.candidates.empty() ? Refusal{"the target has no vector registers"}
                                                   : decision.candidates.front().refusal;
    return decision;
  }
  context.candidate = decision.candidates[decision.chosen].candidate;
  if (!IsForced(*plan, options))
    context.candidate.min_trips = decision.candidates[decision.chosen].cost.min_trips;
  if (observer) {
    // The steps have been paid for, and watching them must not change the verdict.
    PassContext replay = context;
    replay.budget = nullptr;
    plan = prepared->Clone();
    decision.refusal = RunPasses(passes, *plan, replay, observer);
  }
  if (!decision.refusal) decision.refusal = Judge(*plan, decision, options);
  if (!decision.refusal)
    decision.refusal = RunPasses(PassesOf(pipeline, Stage::kFinish), *plan, context, observer);
  if (!decision.refusal) decision.plan = std::move(plan);
  return decision;
}

}  // namespace vplan
