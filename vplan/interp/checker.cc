#include "vplan/interp/checker.h"

#include <map>
#include <set>
#include <tuple>
#include <vector>

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "vplan/interp/difference.h"
#include "vplan/interp/samples.h"
#include "vplan/interp/watches.h"
#include "vplan/text/printer.h"

namespace vplan {
namespace {

using interp::OverlapWatch;

// Plans that have no width yet are tried as if they had this one.
constexpr unsigned kFewestLanes = 4;
// More sets of samples are made while few samples reach the vector body.
constexpr unsigned kMostSets = 4;
constexpr unsigned kEnoughVectorRuns = 3;
// A stage that no sample reaches may be meant for long loops, as one that aligns the others is.
constexpr unsigned kLongVectors = 32;

llvm::ElementCount WidestLoopOf(const VPlan& plan) {
  llvm::ElementCount widest = llvm::ElementCount::getFixed(1);
  for (const VPRegionBlock* loop : plan.VectorLoops()) {
    const llvm::ElementCount lanes = loop->loop().lanes();
    widest = llvm::ElementCount::get(std::max(widest.getKnownMinValue(), lanes.getKnownMinValue()),
                                     widest.isScalable() || lanes.isScalable());
  }
  return widest;
}

struct Verdict {
  std::optional<std::string> difference;
  bool open = false;  // The results differ, but a choice that LLVM leaves open may be the cause.
  std::map<const VPRegionBlock*, uint64_t> loops_run;
  bool ran_vectors = false;
};

// A block has no vector loop, and leaves from the code that ran.
bool RanVectors(const VPlan& plan, const Outcome& outcome) {
  if (!plan.VectorLoops().empty()) return !outcome.vector_iterations.empty();
  const bool has_loop = !plan.Loops(LoopKind::kSource).empty();
  return llvm::any_of(has_loop ? RecipesIn(plan.root()) : RecipesIn(*outcome.last->parent()),
                      [](const VPRecipe* recipe) { return recipe->form() == Form::kVector; });
}

// How the runs of one plan went.
struct Tally {
  unsigned samples = 0;
  unsigned vector_runs = 0;
  unsigned exact_vector_runs = 0;
  unsigned open = 0;
  std::set<const VPRegionBlock*> loops_run;
  std::string last_failure;

  unsigned telling_runs() const { return open > 0 ? exact_vector_runs : vector_runs; }
};

}  // namespace

class StepChecker::State {
 public:
  explicit State(const VPlan& reference)
      : reference_(reference.Clone()), open_zeros_(HasOpenZeros(reference)) {}

  std::optional<Mismatch> Check(llvm::StringRef pass, const VPlan& plan) {
    // Such a plan is right only on the inputs that a later guard lets through.
    if (llvm::any_of(RecipesIn(plan.root()),
                     [](const VPRecipe* recipe) { return recipe->HasFlags(kAssumed); }))
      return std::nullopt;
    steps_.push_back({pass.str(), plan.Clone()});
    tally_ = {};
    Interpreter interpreter(plan);
    const llvm::ElementCount width = WidestLoopOf(plan);
    for (unsigned set = 0; set < kMostSets; ++set) {
      for (unsigned vscale = 1; vscale <= (width.isScalable() ? 2 : 1); ++vscale) {
        // Later sets run longer, in case a guard asks for more than one vector's worth.
        const unsigned lanes = std::max(kFewestLanes, width.getKnownMinValue() * vscale) << set / 2;
        if (auto mismatch = Try(plan, interpreter, SamplesFor(lanes, vscale, set))) return mismatch;
      }
      if (plan.VectorLoops().empty() && plan.info().phase < Phase::kVector
              ? tally_.samples > 0
              : tally_.telling_runs() >= kEnoughVectorRuns) {
        break;
      }
    }
    if (tally_.samples == 0 || tally_.loops_run.size() == plan.VectorLoops().size()) {
      return std::nullopt;
    }
    return Try(plan, interpreter, LongSamplesFor(plan.VectorLoops().front()->loop().vf));
  }

  std::optional<std::string> WhyUnchecked() const {
    if (steps_.empty()) return "no pass changed it";
    if (tally_.samples == 0) {
      return "no input was found on which it is defined; the last met " + tally_.last_failure;
    }
    if (tally_.vector_runs == 0) return "no input ran its vector body";
    if (tally_.telling_runs() == 0) {
      return "no input was found on which every floating-point order is exact";
    }
    return std::nullopt;
  }

  const VPlan& reference() const { return *reference_; }

 private:
  struct PassOutput {
    std::string pass;
    std::shared_ptr<const VPlan> plan;
  };

  const SampleSet& SamplesFor(unsigned lanes, unsigned vscale, unsigned seed) {
    auto [found, added] = sets_.try_emplace({lanes, vscale, seed});
    if (added) found->second = GenerateSamples(*reference_, lanes, vscale, seed);
    return found->second;
  }

  const SampleSet& LongSamplesFor(llvm::ElementCount vf) {
    auto [found, added] = long_sets_.try_emplace(vf.getKnownMinValue());
    if (added) found->second = GenerateLongSamples(*reference_, kLongVectors * found->first);
    return found->second;
  }

  std::optional<Mismatch> Try(const VPlan& plan, Interpreter& interpreter, const SampleSet& set) {
    tally_.last_failure = set.last_failure;
    for (const Sample& sample : set.samples) {
      const Verdict verdict = Judge(plan, interpreter, sample);
      if (verdict.difference) return Blame(sample);
      ++tally_.samples;
      tally_.open += verdict.open;
      tally_.vector_runs += verdict.ran_vectors;
      tally_.exact_vector_runs += verdict.ran_vectors && sample.exact;
      for (const auto& [loop, iterations] : verdict.loops_run) tally_.loops_run.insert(loop);
    }
    return std::nullopt;
  }

  Verdict Judge(const VPlan& plan, Interpreter& interpreter, const Sample& sample) const {
    // One live lane may keep all the others running, through many more recipes than the source has.
    const uint64_t lanes = uint64_t{WidestLoopOf(plan).getKnownMinValue()} * sample.inputs.vscale;
    const uint64_t step_limit = (sample.outcome.steps + 1000) * (lanes + 8) * 4;
    OverlapWatch guarded(plan, Separation::kGuarded, Separation::kGuarded);
    const bool watch =
        sample.overlaps &&
        llvm::is_contained(llvm::make_second_range(plan.info().separations), Separation::kGuarded);
    const Outcome outcome = interpreter.Run(sample.inputs, watch ? &guarded : nullptr, step_limit);
    if (outcome.end == Outcome::End::kStopped) return {"it does not end"};
    if (outcome.end == Outcome::End::kUndefined) {
      return {outcome.problem + ", in `" + PrintRecipe(*outcome.last) + "`"};
    }
    if (guarded.overlap()) {
      return {llvm::formatv("two accesses that a guard is said to keep apart meet at {0:x}",
                            *guarded.overlap())};
    }
    std::optional<std::string> difference = FindDifference(sample.outcome, outcome, open_zeros_);
    const bool is_open = difference && !sample.exact;
    return {is_open ? std::nullopt : difference, is_open, outcome.vector_iterations,
            RanVectors(plan, outcome)};
  }

  // Earlier plans were tried on other samples, so one of them may be wrong on this one too.
  Mismatch Blame(const Sample& sample) const {
    for (const PassOutput& step : steps_) {
      Interpreter interpreter(*step.plan);
      if (auto difference = Judge(*step.plan, interpreter, sample).difference) {
        return {step.pass, *difference, DescribeInputs(*reference_, sample.inputs), step.plan};
      }
    }
    llvm::reportFatalInternalError("vplan: two runs of one plan differ");
  }

  std::unique_ptr<VPlan> reference_;
  bool open_zeros_;
  std::vector<PassOutput> steps_;
  std::map<std::tuple<unsigned, unsigned, unsigned>, SampleSet> sets_;
  std::map<unsigned, SampleSet> long_sets_;
  Tally tally_;
};

std::string Mismatch::Describe() const {
  std::string text = "pass '" + pass + "' changed the meaning of the loop: " + difference + "\n";
  text += "on these inputs:\n";
  for (llvm::StringRef line : llvm::split(llvm::StringRef(inputs).rtrim(), '\n')) {
    text += "  " + line.str() + "\n";
  }
  return text;
}

StepChecker::StepChecker(const VPlan& reference) : state_(std::make_unique<State>(reference)) {}

StepChecker::~StepChecker() = default;

std::optional<Mismatch> StepChecker::Check(llvm::StringRef pass, const VPlan& plan) {
  return state_->Check(pass, plan);
}

std::optional<std::string> StepChecker::WhyUnchecked() const { return state_->WhyUnchecked(); }

const VPlan& StepChecker::reference() const { return state_->reference(); }

}  // namespace vplan
