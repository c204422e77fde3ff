#include "driver/report/tracer.h"

#include "driver/common/errors.h"
#include "driver/common/files.h"
#include "driver/common/function_names.h"
#include "driver/common/loop_position.h"
#include "driver/common/refusal_text.h"
#include "driver/planner/loop_attempt.h"
#include "driver/report/cures.h"
#include "driver/report/ir_listing.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/xxhash.h"
#include "vplan/analysis/dependences.h"
#include "vplan/ir/skeleton.h"
#include "vplan/trace/json.h"
#include "vplan/trace/recorder.h"
#include "vplan/verifier/verifier.h"

namespace vplan {
namespace {

// A larger graph tells a reader nothing.
constexpr size_t kMaxDependences = 2000;

trace::Cost Convert(const PlanCost& cost) {
  trace::Cost out = {cost.total, cost.throughput, cost.latency, cost.penalties};
  out.bulk = cost.bulk;
  for (const auto& [id, cycles] : cost.recipes) out.recipes.push_back({id, cycles});
  return out;
}

// Candidates may differ in nothing but the width of their epilogue.
std::string TailOf(const Candidate& candidate) {
  const std::string style = DescribeTail(candidate.tail).str();
  const bool has_width = candidate.tail != Tail::kScalar && candidate.tail != Tail::kFold;
  return has_width ? style + " of " + DescribeLanes(candidate.epilogue_vf) : style;
}

std::string PathOf(const LoopPosition& position) {
  return position.places.empty() ? position.file : position.places[position.lead].path;
}

class DirectoryTracer final : public Tracer {
 public:
  explicit DirectoryTracer(const Setup& setup)
      : Tracer(setup), directory_(setup.options.trace), log_(setup.log) {}

  ~DirectoryTracer() override {
    if (trace().loops.empty()) return;
    const std::string path = TracePath(directory_, trace().input);
    const absl::Status status = WriteFile(path, trace::WriteJson(trace()));
    if (!status.ok() && log_) {
      *log_ << "vplan: warning: no trace: " << MessageOf(status) << '\n';
    }
  }

 private:
  std::string directory_;
  llvm::raw_ostream* log_;
};

}  // namespace

struct Tracer::FunctionState {
  unsigned index = 0;
  IrListing input;
  bool awaits_output = false;
};

class Tracer::Follower final : public LoopObserver {
 public:
  Follower(Tracer& tracer, std::shared_ptr<FunctionState> function, const LoopPosition& position,
           std::string path)
      : tracer_(tracer),
        function_(std::move(function)),
        file_(position.file),
        path_(std::move(path)),
        own_path_(position.places.empty() ? path_ : position.places.front().path),
        in_library_(IsLibraryFile(own_path_)),
        loop_{.function = function_->index,
              .source = tracer.SourceIndex(file_, path_),
              .place = {position.line, position.column}},
        recorder_(loop_, [this](const Origin& origin) { return Locate(origin); }) {}

  void Imported(const VPlan& plan, const Target& target) override {
    loop_.cpu = plan.info().cpu;
    target_ = &target;
    if (Record("import", plan)) imported_ = plan.Clone();
  }

  void AfterPass(const Pass& pass, const VPlan& plan, const PassResult& result) override {
    if (result.refusal()) return recorder_.Record(pass.name, plan);
    if (!Record(pass.name, plan) || pass.stage == Stage::kFinish) return;
    RecordGuards(plan);
    if (pass.stage == Stage::kPrepare && plan.info().phase == Phase::kPredicated &&
        (result.changed() || !predicated_)) {
      predicated_ = plan.Clone();
    }
  }

  void Planned(const Decision& decision) override {
    loop_.scalar = Convert(decision.scalar);
    for (const auto& [candidate, refusal, cost] : decision.candidates) {
      loop_.candidates.push_back(
          {DescribeLanes(candidate.vf), candidate.uf, TailOf(candidate), candidate.peel,
           refusal ? DescribeRefusal(*refusal, file_, tracer_.sources_) : "",
           refusal ? trace::Cost() : Convert(cost), candidate.rows, candidate.channels});
    }
    if (decision.chosen < decision.candidates.size() &&
        !decision.candidates[decision.chosen].refusal) {
      loop_.best = decision.chosen;
    }
    if (decision.refusal) own_cause_ = DescribeRefusal(*decision.refusal, file_, tracer_.sources_);
    if (!decision.plan && imported_ && !broken_) {
      loop_.cure = FindCure(*imported_, *target_, tracer_.pipeline_,
                            PlannerOptionsOf(tracer_.options_), in_library_);
    }
  }

  void Shaped(const trace::Nest& nest) override {
    loop_.nest = nest;
    broken_ |= nest.Broken() != nullptr;
  }

  void Decided(const LoopReport& report, const VPlan* plan, const Refusal* refusal) override {
    loop_.vectorized = report.vectorized();
    loop_.decision = loop_.vectorized ? report.DescribeChoice() : report.cause;
    if (!report.level_reason.empty()) loop_.decision += ": " + report.level_reason;
    if (report.position.lead != 0)
      loop_.decision += "; the loop is " + report.position.DescribeInlining();
    if (const LoopPosition& at = report.position; at.lead + 1 < at.places.size())
      loop_.inlined = at.places[at.lead].function;
    loop_.other_level = report.verdict == LoopReport::Verdict::kOtherLevel;
    if (loop_.other_level && !own_cause_.empty()) loop_.decision += "; here, " + own_cause_;
    function_->awaits_output |= loop_.vectorized;
    if (report.verdict != LoopReport::Verdict::kDeclined) loop_.cure.clear();
    if (report.verdict == LoopReport::Verdict::kFailed && !broken_) {
      loop_.steps.back().error = report.cause;
    }
    if (!loop_.best && !loop_.vectorized) loop_.guards.clear();
    if (refusal) {
      for (const Subject& subject : refusal->subjects) {
        loop_.subjects.push_back(Mention(subject));
      }
    }
    if (predicated_) RecordDependences();
    imported_.reset();
    predicated_.reset();
    tracer_.trace_.loops.push_back(std::move(loop_));
    tracer_.suggestions_.push_back(report.cure);
  }

  void Emitted(const llvm::Function& function) override {
    if (!std::exchange(function_->awaits_output, false)) return;
    tracer_.trace_.functions[function_->index].output = IrListing(function, file_).listing();
  }

 private:
  trace::Place Locate(const Origin& origin) const { return function_->input.Locate(origin); }

  trace::Mention Mention(const Subject& subject) {
    return {subject.recipe_id, Locate(subject.origin),
            DescribeRefusal({"{0}", {subject}}, file_, tracer_.sources_)};
  }

  // Returns whether all plans so far are valid. Only the first that is not gets
  // the blame.
  bool Record(const std::string& step, const VPlan& plan) {
    recorder_.Record(step, plan);
    if (broken_ || !loop_.Changes(loop_.steps.size() - 1)) return !broken_;
    if (const std::optional<VerifierError> error = Verify(plan)) {
      loop_.steps.back().error = error->message;
      broken_ = true;
    }
    return !broken_;
  }

  void RecordGuards(const VPlan& plan) {
    loop_.guards.clear();
    llvm::StringSet<> seen;
    for (const VPRecipe* recipe : GuardsOf(plan)) {
      if (!seen.insert(recipe->note()).second) continue;
      loop_.guards.push_back({recipe->id(), Locate(recipe->origin()),
                              QuoteAccesses(recipe->note(), own_path_, tracer_.sources_)});
    }
  }

  void RecordDependences() {
    const auto loops = predicated_->VectorLoops();
    if (loops.empty()) return;
    const auto edges = DependenceGraph(*loops.front()).Edges();
    if (!edges) return;
    for (const Dependence& edge : llvm::ArrayRef(*edges).take_front(kMaxDependences)) {
      loop_.dependences.push_back(
          {Mention(Subject::Of(*edge.source)), Mention(Subject::Of(*edge.sink))});
      if (edge.distance) {
        loop_.dependences.back().distance = std::min<uint64_t>(*edge.distance, UINT32_MAX);
      }
    }
  }

  Tracer& tracer_;
  std::shared_ptr<FunctionState> function_;
  std::string file_;
  std::string path_;
  std::string own_path_;  // Another, if the loop lies in a library.
  bool in_library_;
  trace::Loop loop_;
  trace::StepRecorder recorder_;
  const Target* target_ = nullptr;
  std::unique_ptr<VPlan> imported_;
  std::unique_ptr<VPlan> predicated_;  // The last that serves all candidates.
  std::string own_cause_;              // Why the planner declined it, whatever became of its nest.
  bool broken_ = false;
};

Tracer::Tracer(const Setup& setup) : options_(setup.options), pipeline_(EnabledPasses(setup)) {
  llvm::StringSet<> seen;
  for (const Pass& pass : AllPasses(setup)) {
    if (!seen.insert(pass.name).second) continue;
    trace_.passes.push_back({pass.name, pass.summary, pass.required});
  }
}

std::unique_ptr<LoopObserver> Tracer::BeginLoop(const LoopPosition& position,
                                                const llvm::Loop* loop) {
  return Begin(position, loop ? loop->getHeader()->getParent() : nullptr);
}

std::unique_ptr<LoopObserver> Tracer::BeginBlock(const LoopPosition& position,
                                                 const llvm::Instruction& first) {
  return Begin(position, first.getFunction());
}

std::unique_ptr<LoopObserver> Tracer::Begin(const LoopPosition& position,
                                            const llvm::Function* function) {
  if (trace_.input.empty()) {
    trace_.input = function ? function->getParent()->getSourceFileName() : position.file;
  }
  std::shared_ptr<FunctionState> state = functions_[position.file].lock();
  if (!state) {
    functions_[position.file] = state = std::make_shared<FunctionState>();
    state->index = trace_.functions.size();
    if (function) state->input = IrListing(*function, position.file);
    trace_.functions.push_back({.name = SourceName(position.function),
                                .input = state->input.listing(),
                                .symbol = position.function});
  }
  return std::make_unique<Follower>(*this, state, position, PathOf(position));
}

unsigned Tracer::SourceIndex(const std::string& name, const std::string& path) {
  const auto [entry, is_new] = source_indices_.try_emplace(path, trace_.sources.size());
  if (is_new) {
    const bool readable = path != "-" && llvm::sys::fs::is_regular_file(path);
    trace_.sources.push_back({name, readable ? ReadFile(path).value_or("") : ""});
  }
  return entry->second;
}

std::vector<size_t> Tracer::LoopsThatSuggest(Cure cure) const {
  std::vector<size_t> loops;
  for (auto [index, suggestion] : llvm::enumerate(suggestions_)) {
    if (suggestion == cure) loops.push_back(index);
  }
  return loops;
}

absl::Status TraceIntoDirectory(Setup& setup) {
  const std::string& directory = setup.options.trace;
  if (directory.empty()) return absl::OkStatus();
  std::error_code error = llvm::sys::fs::create_directories(directory);
  if (!error && !llvm::sys::fs::is_directory(directory)) {
    error = std::make_error_code(std::errc::not_a_directory);
  }
  if (error) return BadFile(directory, "cannot hold traces: " + error.message());
  setup.observers.push_back(std::make_shared<DirectoryTracer>(setup));
  return absl::OkStatus();
}

std::string TracePath(llvm::StringRef directory, llvm::StringRef input) {
  llvm::SmallString<128> path(input);
  std::ignore = llvm::sys::fs::make_absolute(path);
  return (directory + "/" + llvm::sys::path::filename(path) + "." +
          llvm::utohexstr(llvm::xxh3_64bits(path.str()) >> 32, true, 8) + ".json")
      .str();
}

}  // namespace vplan
