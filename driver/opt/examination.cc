#include "driver/opt/examination.h"

#include <future>

#include "driver/report/assembly_listing.h"
#include "driver/report/cures.h"
#include "driver/report/ranking.h"
#include "vplan/trace/explain.h"

namespace vplan {
namespace {

std::string AssemblyOf(const Input& input, const Job& job, bool by_clang) {
  Job again = {{job.setup.options, job.setup.pipeline}, job.cpu, Emit::kCommentedAssembly};
  again.setup.options.off = by_clang;
  again.setup.options.trace.clear();
  return RunJob(input, again).value_or(JobResult()).output;
}

void AddAssembly(llvm::StringRef ours, llvm::StringRef clangs, trace::Trace& trace) {
  for (const trace::Loop& loop : trace.loops) {
    trace::Function& function = trace.functions[loop.function];
    if (!function.assembly.text.empty()) continue;
    function.assembly = ListAssembly(ours, function.symbol, trace.sources[loop.source].path);
    function.clang_assembly =
        ListAssembly(clangs, function.symbol, trace.sources[loop.source].path);
  }
}

void TraceMeasurements(const Report& profile, std::vector<Finding> findings, trace::Trace& trace) {
  Report report = {.loops = std::move(findings)};
  AddMeasurements(profile, report);
  for (auto [finding, loop] : llvm::zip(report.loops, trace.loops)) {
    if (!finding.measured) continue;
    loop.measured = {report.ShareOf(finding), report.CyclesOf(finding),
                     DescribeMeasurement(report, finding)};
    for (const Fix& fix : finding.fixes) {
      loop.measured.fixes.push_back(DescribeFix(report, finding, fix) + "\nYou promise that " +
                                    fix.promise + ".\n" + fix.diff);
    }
  }
}

}  // namespace

absl::StatusOr<Examination> Examine(const Input& input, Job job, const Questions& questions) {
  Examination examination;
  const bool wants_assembly = questions.assembly && input.kind == Input::Kind::kIr;
  std::future<std::string> clangs;
  if (wants_assembly)
    clangs = std::async(std::launch::async, AssemblyOf, std::cref(input), job, true);
  const bool emits_assembly = wants_assembly && job.emit == Emit::kNothing;
  if (emits_assembly) job.emit = Emit::kCommentedAssembly;
  std::shared_ptr<CureFinder> finder;
  if (questions.trace || questions.explanations) {
    job.setup.observers.push_back(examination.tracer = std::make_shared<Tracer>(job.setup));
  } else if (questions.cures) {
    job.setup.observers.push_back(finder = std::make_shared<CureFinder>(job.setup));
  }
  absl::StatusOr<JobResult> result = RunJob(input, job);
  if (!result.ok()) return result.status();
  examination.result = *std::move(result);

  SourceFiles sources;
  for (const LoopReport& loop : examination.result.loops)
    examination.findings.push_back(Finding::Of(loop, sources));
  if (finder) {
    for (auto [finding, cure] : llvm::zip(examination.findings, finder->cures))
      finding.advice = cure;
  }
  if (!examination.tracer) return examination;

  trace::Trace& trace = examination.tracer->trace();
  trace.input = input.name;
  for (auto [finding, loop] : llvm::zip(examination.findings, trace.loops)) {
    finding.advice = loop.cure;
    if (questions.explanations) finding.explanation = trace::ExplainLoop(trace, loop);
  }
  if (questions.profile) TraceMeasurements(*questions.profile, examination.findings, trace);
  if (wants_assembly)
    AddAssembly(emits_assembly ? examination.result.output : AssemblyOf(input, job, false),
                clangs.get(), trace);
  return examination;
}

}  // namespace vplan
