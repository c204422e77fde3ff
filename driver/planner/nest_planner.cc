#include "driver/planner/nest_planner.h"

#include "driver/common/loop_position.h"
#include "driver/planner/function_target.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "vplan/frontend/frontend.h"
#include "vplan/target/tuning.h"

namespace vplan {
namespace {

// What is known of some loops and all that they hold.
struct Summary {
  size_t instructions = 0;
  double scalar_work = 0;  // Instructions run.
  double chosen_work = 0;  // The same, each divided by the gain of the loop that vectorizes it.
  bool vectorized = false;
  bool left_scalar = false;     // Some innermost loop is.
  bool combines_lanes = false;  // Some vector loop does, for a result.
  bool pragma_honoured = false;
  bool pragma_disables = false;
  bool done_before = false;  // One is the work of a vectorizer.

  double gain() const { return scalar_work / chosen_work; }

  void Add(const Summary& other) {
    instructions += other.instructions;
    scalar_work += other.scalar_work;
    chosen_work += other.chosen_work;
    vectorized |= other.vectorized;
    left_scalar |= other.left_scalar;
    combines_lanes |= other.combines_lanes;
    pragma_honoured |= other.pragma_honoured;
    pragma_disables |= other.pragma_disables;
    done_before |= other.done_before;
  }
};

std::string InnerLoopsOf(const llvm::Loop& loop) {
  return loop.getSubLoops().size() == 1 ? "the loop inside it" : "the loops inside it";
}

// An iteration that takes a side exit runs whole in the scalar nest, and nobody knows how many do.
bool MayRunChildrenScalar(const PlannedLoop& planned) {
  return !planned.source.asides.empty() && LoopsIn(MainLoop(*planned.attempt->plan())).size() > 1;
}

class NestPlanner {
 public:
  NestPlanner(llvm::Function& function, llvm::FunctionAnalysisManager& analyses, const Setup& setup,
              const Pipeline& pipeline, CountOfCopy count_of)
      : function_(function),
        analyses_(analyses),
        setup_(setup),
        pipeline_(pipeline),
        count_of_(count_of) {}

  std::vector<PlannedLoop> Run() {
    const llvm::LoopInfo& loops = analyses_.getResult<llvm::LoopAnalysis>(function_);
    too_deep_ = NestsTooDeeply(loops);
    for (const llvm::BasicBlock& block : function_) {
      Summary& body = bodies_[loops.getLoopFor(&block)];
      body.Add({.instructions = block.size(),
                .scalar_work = static_cast<double>(block.size()),
                .chosen_work = static_cast<double>(block.size())});
    }
    // Reversed, this order has each loop after those inside it, and siblings as
    // in the program.
    const auto outer_first = loops.getLoopsInReverseSiblingPreorder();
    for (llvm::Loop* loop : llvm::reverse(outer_first)) {
      const Summary summary = Visit(*loop, bodies_.lookup(loop));
      bodies_[loop->getParentLoop()].Add(summary);
    }

    std::vector<PlannedLoop> result;
    for (llvm::Loop* loop : loops.getLoopsInPreorder()) {
      if (auto found = planned_.find(loop); found != planned_.end()) {
        result.push_back(std::move(found->second));
      }
    }
    return result;
  }

 private:
  // `body` covers one iteration of `loop`, and the result all of them.
  Summary Visit(llvm::Loop& loop, Summary body) {
    const LoopPragmas pragmas = ReadPragmas(loop);
    body.done_before |= pragmas.vectorized;
    if (body.done_before) return body;
    if (const unsigned count = count_of_ ? count_of_(loop) : 0) {
      PlanCopy(loop, count);
      return {};
    }

    const bool has_pragma = pragmas.hints.forced && !pragmas.disabled;
    PlannedLoop planned = {&loop, has_pragma,
                           std::make_unique<LoopAttempt>(setup_, PositionOf(loop), &loop)};
    LoopAttempt& attempt = *planned.attempt;
    if (too_deep_) {
      attempt.Decline(
          {"its function has a nest of more than " + std::to_string(kMaxLoopDepth) + " levels"});
    } else if (llvm::getBooleanLoopAttribute(&loop, kHoldsBlock)) {
      attempt.Yield("a block inside it is vectorized instead");
    } else if (pragmas.disabled) {
      attempt.Decline({"a pragma disables its vectorization"});
    } else if (setup_.options.pragmas_only && !has_pragma) {
      attempt.Decline({"only loops with a pragma are vectorized under these flags"});
    } else if (function_.hasMinSize() && !has_pragma && !setup_.options.force &&
               !setup_.options.force_vf) {
      attempt.Decline(
          {.text = "the function is optimized for the smallest size", .cure = Cure::kForce});
    } else if (loop.isInnermost()) {
      Plan(planned, /*force=*/false);
    } else {
      PlanOuter(planned, body);
    }

    if (attempt.plan()) {
      body.chosen_work = body.scalar_work / attempt.report().gain;
      body.vectorized = true;
      body.left_scalar = false;
      body.combines_lanes =
          llvm::any_of(RecipesIn(attempt.plan()->root()),
                       [](const VPRecipe* recipe) { return recipe->Is(Opcode::kReduce); });
      body.pragma_honoured = has_pragma;
    } else if (loop.isInnermost()) {
      body.left_scalar = true;
    }
    body.pragma_disables |= pragmas.disabled;
    planned_[&loop] = std::move(planned);
    if (loop.isOutermost() || too_deep_) return body;

    const unsigned known_trips =
        analyses_.getResult<llvm::ScalarEvolutionAnalysis>(function_).getSmallConstantTripCount(
            &loop);
    const double trips = known_trips != 0 ? known_trips : tuning::kAssumedTrips;
    body.scalar_work *= trips;
    body.chosen_work *= trips;
    return body;
  }

  void PlanCopy(llvm::Loop& loop, unsigned count) {
    // An observer that has seen a loop begin expects its verdict.
    if (!setup_.observers.empty()) {
      Setup unobserved = setup_;
      unobserved.observers.clear();
      PlannedLoop trial = {&loop, false,
                           std::make_unique<LoopAttempt>(unobserved, PositionOf(loop), &loop)};
      Plan(trial, /*force=*/false);
      if (trial.attempt->report().verdict == LoopReport::Verdict::kDeclined) return;
    }
    PlannedLoop planned = {&loop, false,
                           std::make_unique<LoopAttempt>(setup_, PositionOf(loop), &loop)};
    Plan(planned, /*force=*/false);
    planned.attempt->set_level_reason("this is a copy of the nest for an inner count of " +
                                      std::to_string(count));
    if (planned.attempt->report().verdict != LoopReport::Verdict::kDeclined)
      planned_[&loop] = std::move(planned);
  }

  void PlanOuter(PlannedLoop& planned, const Summary& body) {
    LoopAttempt& attempt = *planned.attempt;
    const std::string inner = InnerLoopsOf(*planned.loop);
    const std::string inner_gain = DescribeGain(body.gain());
    const bool force_outer = setup_.options.force_outer;
    if (!planned.has_pragma && !force_outer) {
      if (body.pragma_honoured) return attempt.Yield("a pragma asks for a loop inside it");
      if (body.pragma_disables) {
        return attempt.Decline({"a pragma disables the vectorization of a loop inside it"});
      }
      if (!body.left_scalar && !body.combines_lanes && body.gain() >= tuning::kGoodGain) {
        return attempt.Yield("vectorizing " + inner + " already gains " + inner_gain);
      }
      if (body.instructions > kMaxUnaskedNestInstructions) {
        return attempt.Decline({.text = "the nest has more than " +
                                        std::to_string(kMaxUnaskedNestInstructions) +
                                        " instructions, and no pragma asks for it",
                                .cure = Cure::kForce});
      }
    }

    Plan(planned, force_outer);
    if (!attempt.plan()) return;
    const double gain = attempt.report().gain;
    if (force_outer) {
      attempt.set_level_reason("the option force-outer asks for this level");
    } else if (planned.has_pragma && !body.pragma_honoured) {
      attempt.set_level_reason("a pragma asks for this level");
    } else if (!body.vectorized) {
      attempt.set_level_reason(inner + " would stay scalar");
    } else if (MayRunChildrenScalar(planned)) {
      return attempt.Yield("vectorizing " + inner + " gains " + inner_gain +
                           ", however often this loop takes its side exit");
    } else if (gain > body.gain()) {
      attempt.set_level_reason("vectorizing " + inner + " would gain " + inner_gain);
    } else {
      return attempt.Yield("vectorizing " + inner + " gains " + inner_gain + ", against " +
                           DescribeGain(gain) + " at this level");
    }
    YieldInnerLoops(*planned.loop, attempt.report().position);
  }

  void YieldInnerLoops(llvm::Loop& outer, const LoopPosition& position) {
    const std::string where = position.line == 0 ? ""
                                                 : " (" + std::to_string(position.line) + ":" +
                                                       std::to_string(position.column) + ")";
    const auto nest = outer.getLoopsInPreorder();
    for (const llvm::Loop* loop : llvm::drop_begin(nest)) {
      if (auto found = planned_.find(loop); found != planned_.end())
        found->second.attempt->Yield("the loop around it" + where + " is vectorized instead");
    }
  }

  void Plan(PlannedLoop& planned, bool force) {
    auto result =
        ImportLoop(*planned.loop, analyses_, {.declare_simd = setup_.options.declare_simd});
    if (auto* refusal = std::get_if<Refusal>(&result)) {
      return planned.attempt->Decline(std::move(*refusal));
    }
    ImportedLoop& imported = std::get<ImportedLoop>(result);
    if (!target_) target_.emplace(function_, analyses_, imported.plan->info());
    planned.attempt->Plan(*imported.plan, target_->target(), pipeline_, force);
    planned.source = std::move(imported.source);
  }

  llvm::Function& function_;
  llvm::FunctionAnalysisManager& analyses_;
  const Setup& setup_;
  const Pipeline& pipeline_;
  const CountOfCopy count_of_;
  bool too_deep_ = false;
  std::optional<FunctionTarget> target_;
  llvm::DenseMap<const llvm::Loop*, Summary> bodies_;
  llvm::DenseMap<const llvm::Loop*, PlannedLoop> planned_;
};

}  // namespace

bool NestsTooDeeply(const llvm::LoopInfo& loops) {
  return llvm::any_of(loops.getLoopsInPreorder(),
                      [](const llvm::Loop* loop) { return loop->getLoopDepth() > kMaxLoopDepth; });
}

std::vector<PlannedLoop> PlanNests(llvm::Function& function,
                                   llvm::FunctionAnalysisManager& analyses, const Setup& setup,
                                   const Pipeline& pipeline, CountOfCopy count_of) {
  return NestPlanner(function, analyses, setup, pipeline, count_of).Run();
}

}  // namespace vplan
