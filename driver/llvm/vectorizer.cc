#include "driver/llvm/vectorizer.h"

#include "driver/common/function_names.h"
#include "driver/common/loop_position.h"
#include "driver/dispatch/dispatch.h"
#include "driver/llvm/block_vectorizer.h"
#include "driver/llvm/loop_counters.h"
#include "driver/llvm/nest_guards.h"
#include "driver/llvm/prepare_loops.h"
#include "driver/llvm/profiling.h"
#include "driver/llvm/reshape_nests.h"
#include "driver/llvm/row_loops.h"
#include "driver/llvm/small_counts.h"
#include "driver/planner/function_target.h"
#include "driver/planner/nest_planner.h"
#include "driver/report/tracer.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/OptimizationRemarkEmitter.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Transforms/Utils/LoopUtils.h"
#include "vplan/codegen/codegen.h"
#include "vplan/frontend/platform.h"

namespace vplan {
namespace {

using Verdict = LoopReport::Verdict;

constexpr char kRemarkPass[] = "vplan";

void EmitRemark(const LoopReport& report, const llvm::DebugLoc& where,
                const llvm::BasicBlock* header, llvm::OptimizationRemarkEmitter& remarks) {
  const llvm::DebugLoc start = InUserCode(where);
  if (report.vectorized()) {
    remarks.emit(llvm::OptimizationRemark(kRemarkPass, "Vectorized", start, header)
                 << report.Describe() << llvm::ore::setExtraArgs()
                 << llvm::ore::NV("VF", report.candidate.vf)
                 << llvm::ore::NV("UF", report.candidate.uf));
  } else {
    const char* name = report.verdict == Verdict::kOtherLevel ? "OtherLevel" : "NotVectorized";
    remarks.emit(llvm::OptimizationRemarkMissed(kRemarkPass, name, start, header)
                 << report.Describe());
  }
}

void EmitError(const llvm::Function& function, const llvm::DebugLoc& where,
               const llvm::Twine& message) {
  function.getContext().diagnose(
      llvm::DiagnosticInfoUnsupported(function, "vplan: " + message, where));
}

// The log comes first, since -Werror would make a diagnostic stop the build.
void ReportBug(const LoopReport& report, const llvm::DebugLoc& start,
               const llvm::BasicBlock* header, const Setup& setup,
               llvm::OptimizationRemarkEmitter& remarks) {
  if (setup.options.stops_on_bugs()) {
    EmitError(*header->getParent(), start, report.cause);
  } else if (setup.log) {
    *setup.log << report.position.Describe() << ": warning: vplan: " << report.DescribeFailure()
               << '\n';
  } else {
    remarks.emit(
        llvm::DiagnosticInfoOptimizationFailure(kRemarkPass, "InternalError", start, header)
        << report.DescribeFailure());
  }
}

// Tells everyone the verdict on a loop. Returns whether that changed the loop's
// metadata.
bool Announce(const PlannedLoop& planned, const Setup& setup, bool llvm_tries_next, bool is_trial,
              SourceFiles& sources, llvm::OptimizationRemarkEmitter& remarks) {
  const LoopReport& report = planned.attempt->report();
  llvm::Loop& loop = *planned.loop;
  planned.attempt->set_version(LevelOfVersion(*loop.getHeader()->getParent()), WhyNoVersion(loop));
  const bool fails = setup.diagnose && report.verdict == Verdict::kFailed;
  const bool warns = setup.diagnose && planned.has_pragma && report.verdict == Verdict::kDeclined &&
                     !llvm_tries_next;
  const bool remarked = !is_trial && remarks.allowExtraAnalysis(kRemarkPass);
  const bool observed = !setup.observers.empty() || !setup.options.record.empty();
  const bool seen = fails || warns || remarked || (!is_trial && observed);
  planned.attempt->Decide(seen ? &sources : nullptr);

  if (remarked) EmitRemark(report, loop.getStartLoc(), loop.getHeader(), remarks);
  if (fails) ReportBug(report, loop.getStartLoc(), loop.getHeader(), setup, remarks);
  if (warns && report.version.empty()) {
    remarks.emit(llvm::DiagnosticInfoOptimizationFailure(kRemarkPass, "FailedPragma",
                                                         loop.getStartLoc(), loop.getHeader())
                 << report.Describe());
  }
  // LLVM warns of each pragma that is left, and without a cause.
  const bool answered =
      warns || (planned.has_pragma && (fails || report.verdict == Verdict::kOtherLevel));
  if (answered) llvm::addStringMetadataToLoop(&loop, "llvm.loop.isvectorized", 1);
  return answered;
}

void AnnounceBlockAt(const llvm::Instruction& first, LoopAttempt& attempt, const Setup& setup,
                     bool is_trial, SourceFiles& sources) {
  llvm::OptimizationRemarkEmitter remarks(first.getFunction(), nullptr);
  attempt.set_version(LevelOfVersion(*first.getFunction()), "");
  attempt.Decide(&sources);
  if (!is_trial && remarks.allowExtraAnalysis(kRemarkPass))
    EmitRemark(attempt.report(), first.getDebugLoc(), first.getParent(), remarks);
  if (setup.diagnose && attempt.report().verdict == Verdict::kFailed)
    ReportBug(attempt.report(), first.getDebugLoc(), first.getParent(), setup, remarks);
}

void VerifyEmitted(const llvm::Function& function) {
  std::string problems;
  llvm::raw_string_ostream stream(problems);
  if (llvm::verifyFunction(function, &stream)) {
    EmitError(function, {}, "internal error: the emitted IR is invalid: " + problems);
  }
}

}  // namespace

absl::StatusOr<Vectorizer> Vectorizer::Create(Setup setup) {
  if (absl::Status status = Validate(setup); !status.ok()) return status;
  if (absl::Status status = TraceIntoDirectory(setup); !status.ok()) return status;
  absl::StatusOr<std::shared_ptr<Profiling>> profiling = Profiling::Create(setup);
  if (!profiling.ok()) return profiling.status();
  Vectorizer vectorizer(std::move(setup));
  vectorizer.profiling_ = *std::move(profiling);
  return vectorizer;
}

Vectorizer::Vectorizer(Setup setup) : setup_(std::move(setup)), pipeline_(EnabledPasses(setup_)) {}

bool Vectorizer::KeepsLlvmVectorizer(const llvm::Function& function) const {
  return setup_.options.keep_llvm_vectorizer || ScreenTarget(function);
}

llvm::PreservedAnalyses Vectorizer::run(llvm::Function& function,
                                        llvm::FunctionAnalysisManager& analyses) {
  const Options& options = setup_.options;
  if (options.off || function.isDeclaration() || function.hasOptNone() ||
      !NamesFunction(options.function, function.getName()) || !LevelOfVersion(function).empty()) {
    return llvm::PreservedAnalyses::all();
  }
  if (options.dispatch.empty() || NestsTooDeeply(analyses.getResult<llvm::LoopAnalysis>(function)))
    return Vectorize(function, analyses);
  return VectorizeWithVersions(function, analyses);
}

llvm::PreservedAnalyses Vectorizer::Vectorize(llvm::Function& function,
                                              llvm::FunctionAnalysisManager& analyses) {
  const Options& options = setup_.options;
  const llvm::LoopInfo& loop_info = analyses.getResult<llvm::LoopAnalysis>(function);
  const bool too_deep = NestsTooDeeply(loop_info);
  llvm::PreservedAnalyses preserved = too_deep || loop_info.empty()
                                          ? llvm::PreservedAnalyses::all()
                                          : PrepareLoops(function, analyses, before_link_);
  if (!sources_) sources_ = std::make_shared<SourceFiles>();
  const bool profiled = profiling_ && profiling_->Apply(function, analyses, *sources_);
  const bool has_blocks =
      !too_deep && VectorizeBlocks(function, analyses, setup_, pipeline_,
                                   [&](LoopAttempt& attempt, const llvm::Instruction& first) {
                                     AnnounceBlockAt(first, attempt, setup_, is_trial_, *sources_);
                                   });
  if (!has_blocks && analyses.getResult<llvm::LoopAnalysis>(function).empty()) return preserved;
  if (profiling_)
    profiling_->WarnOfUnknownLoops(analyses.getResult<llvm::LoopAnalysis>(function), *sources_);
  ReshapedNests reshaped(is_trial_);
  reshaped.Run(function, analyses, setup_, pipeline_);
  SmallCounts counts;
  if (!options.pragmas_only && !ScreenTarget(function)) counts.AddCopies(function, analyses);
  const std::vector<PlannedLoop> loops =
      PlanNests(function, analyses, setup_, pipeline_,
                [&](const llvm::Loop& loop) { return counts.CountOf(loop); });

  auto& remarks = analyses.getResult<llvm::OptimizationRemarkEmitterAnalysis>(function);
  bool changed = profiled || has_blocks || reshaped.changed() || !counts.empty();
  for (const PlannedLoop& planned : loops) {
    reshaped.Explain(planned);
    changed |=
        Announce(planned, setup_, KeepsLlvmVectorizer(function), is_trial_, *sources_, remarks);
    if (planned.attempt->plan()) counts.Keep(*planned.loop);
  }

  std::optional<LoopCounters> counters;
  if (!options.record.empty() && !is_trial_)
    counters.emplace(function, loops, reshaped, analyses, *sources_);
  if (llvm::any_of(loops, [](const PlannedLoop& planned) { return planned.attempt->plan(); })) {
    // The backend updates no analysis, and a stale one would be told of each
    // value that changes.
    analyses.invalidate(function, llvm::PreservedAnalyses::none());
    NestGuards guards(function);
    for (const PlannedLoop& planned : loops) {
      if (const VPlan* plan = planned.attempt->plan()) {
        AllowVectorsOf(*plan, function);
        auto on_guard = [&](const VPRecipe& guard, llvm::Value* holds) {
          if (counters) counters->AddGuard(&planned - loops.data(), guard, holds);
        };
        EmitInPlace(*plan, planned.source,
                    {.portable = options.portable, .count = options.count, .on_guard = on_guard});
        guards.Add(*plan, *planned.source.preheader);
      }
    }
    if (!counters) AddRowLoops(function, analyses);
    guards.Hoist(analyses);
    changed = true;
  }
  counts.RemoveOtherCopies();
  if (counters) {
    profiling_->Record(counters->Finish());
    changed = true;
  }
  if (changed && setup_.diagnose && options.stops_on_bugs()) VerifyEmitted(function);
  for (const PlannedLoop& planned : loops) planned.attempt->Emitted(function);
  return changed ? llvm::PreservedAnalyses::none() : preserved;
}

}  // namespace vplan
