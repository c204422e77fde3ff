#include "driver/planner/block_planner.h"

#include <map>

#include "llvm/Support/FormatVariadic.h"
#include "vplan/target/tuning.h"

namespace vplan {
namespace {

constexpr unsigned kFewestLanes = 4;
constexpr unsigned kMostLanes = 64;

// As many as there are like stores, or like loads from one object, and as fit a register.
unsigned MostLanes(const VPlan& plan, const Machine& machine) {
  std::map<std::pair<int64_t, unsigned>, unsigned> counts;
  unsigned most = kFewestLanes;
  for (const VPRecipe* recipe : RecipesIn(plan.root())) {
    const auto* access = dyn_cast<VPMemoryRecipe>(recipe);
    if (!access) continue;
    const unsigned bits = access->data()->bits();
    most = std::max(
        most, std::min(++counts[{access->MayWrite() ? -1 : access->Get(Attr::kAliasClass), bits}],
                       machine.vector_bits / bits));
  }
  // Two registers of wide elements can share their narrower inputs and their shuffles.
  const bool has_eight = llvm::any_of(counts, [](const auto& count) { return count.second >= 8; });
  return std::clamp(llvm::bit_floor(most), has_eight ? 8U : kFewestLanes, kMostLanes);
}

// The most statements that a vector of `plan` performs at once.
unsigned LanesInUse(const VPlan& plan) {
  unsigned most = 0;
  for (const VPRecipe* recipe : RecipesIn(plan.root())) {
    for (const VPValue* operand : recipe->operands())
      most = std::max(most, operand->type().lanes.getKnownMinValue());
  }
  return most;
}

std::optional<Refusal> Judge(const Decision& decision) {
  const PlanCost& cost = decision.candidates[decision.chosen].cost;
  if (decision.gain() < tuning::kMinBlockGain ||
      decision.scalar.total - cost.total < tuning::kMinCyclesSaved) {
    return Refusal{
        llvm::formatv("vector code would run at about {0:f2} times the speed of the scalar code",
                      decision.gain())};
  }
  if (cost.size <= tuning::kMaxBlockSize) return std::nullopt;
  return Refusal{llvm::formatv("a gain of about {0:f2} would not repay the size of the vector code",
                               decision.gain())};
}

}  // namespace

Decision PlanBlock(const VPlan& imported, const Target& target, const Pipeline& pipeline,
                   const PlannerOptions& options, PassObserver* observer) {
  Decision decision;
  WorkBudget budget(options.max_steps);
  PassContext context{target, {}, options.read_ahead, &budget};
  const std::unique_ptr<VPlan> prepared = imported.Clone();
  decision.refusal = RunPasses(PassesOf(pipeline, Stage::kPrepare), *prepared, context, observer);
  if (target.machine().vector_bits == 0) decision.refusal = {"the target has no vector registers"};
  if (decision.refusal) return decision;
  decision.scalar = PriceStraightPlan(imported, target);

  const llvm::ArrayRef<Pass> passes = PassesOf(pipeline, Stage::kCandidate);
  std::unique_ptr<VPlan> best;
  for (unsigned lanes = options.force_vf ? options.force_vf : MostLanes(imported, target.machine());
       lanes >= kFewestLanes; lanes /= 2) {
    context.candidate.vf = llvm::ElementCount::getFixed(lanes);
    std::unique_ptr<VPlan> plan = prepared->Clone();
    PricedCandidate& priced = decision.candidates.emplace_back(context.candidate);
    priced.refusal = RunPasses(passes, *plan, context, nullptr);
    if (!priced.refusal && plan->info().phase < Phase::kVector)
      priced.refusal = {"it has no statements that are alike"};
    if (priced.refusal) break;
    priced.cost = PriceStraightPlan(*plan, target);
    const double ratio =
        best ? priced.cost.total / decision.candidates[decision.chosen].cost.total : 0;
    // Half the lanes that do worse leave no hope for a quarter.
    if (ratio > 1) break;
    // A limit that it does not reach would give the same plan again.
    lanes = std::min(lanes, llvm::bit_ceil(LanesInUse(*plan)));
    // Where both wait for the same chain, the one with less to do wins.
    if (ratio == 1 && priced.cost.throughput > decision.candidates[decision.chosen].cost.throughput)
      continue;
    best = std::move(plan);
    decision.chosen = decision.candidates.size() - 1;
    if (options.force_vf) break;
  }
  if (!best) {
    decision.refusal = decision.candidates.empty() ? Refusal{"it has no statements that are alike"}
                                                   : decision.candidates.front().refusal;
    return decision;
  }
  context.candidate = decision.candidates[decision.chosen].candidate;
  context.budget = nullptr;
  if (observer) {
    best = prepared->Clone();
    decision.refusal = RunPasses(passes, *best, context, observer);
  }
  decision.guards = NotesOfGuards(*best);
  if (!decision.refusal && !options.force && !options.force_vf) decision.refusal = Judge(decision);
  if (!decision.refusal)
    decision.refusal = RunPasses(PassesOf(pipeline, Stage::kFinish), *best, context, observer);
  if (!decision.refusal) decision.plan = std::move(best);
  return decision;
}

}  // namespace vplan
