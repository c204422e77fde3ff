#include <unistd.h>

#include <csignal>
#include <cstdlib>

#include "driver/common/errors.h"
#include "driver/common/files.h"
#include "driver/common/version.h"
#include "driver/opt/command_line.h"
#include "driver/opt/flag_cures.h"
#include "driver/opt/plan_job.h"
#include "driver/opt/project.h"
#include "driver/report/check_report.h"
#include "driver/report/tracer.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Support/CrashRecoveryContext.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/PrettyStackTrace.h"
#include "vplan/trace/explain.h"
#include "vplan/trace/json.h"

namespace vplan {
namespace {

using Action = CommandLine::Action;

std::string ListPasses(const Pipeline& pipeline) {
  std::string text;
  llvm::StringSet<> listed;
  for (const Pass& pass : pipeline) {
    if (!listed.insert(pass.name).second) continue;
    text += llvm::formatv("{0,-34}{1}{2}\n", pass.name, pass.summary,
                          pass.required ? " (required)" : "");
  }
  return text;
}

absl::Status FindFailures(llvm::ArrayRef<LoopReport> loops) {
  std::string text;
  for (const LoopReport& loop : loops) {
    if (loop.verdict != LoopReport::Verdict::kFailed) continue;
    text += loop.position.Describe() + ": " + loop.cause + "\n" + SaveReproducer(loop);
  }
  return text.empty() ? absl::OkStatus() : absl::InternalError(llvm::StringRef(text).rtrim().str());
}

absl::Status Compare(const Input& input) {
  if (input.kind != Input::Kind::kPlans) return BadFile(input.name, "--compare needs a plan file");
  const absl::StatusOr<LoopReport> report = ComparePlans(input);
  if (!report.ok()) return report.status();
  if (absl::Status status = FindFailures(*report); !status.ok()) return status;
  return WriteFile("-", SummarizeChecks(*report));
}

absl::Status WriteResult(const CommandLine& command, const Report& report, llvm::StringRef output) {
  const Job& job = command.job;
  if (job.setup.options.stops_on_bugs() || job.passes || !job.start_after.empty()) {
    if (absl::Status status = FindFailures(report.loops); !status.ok()) return status;
  }
  for (const LoopReport& loop : report.loops) {
    if (loop.verdict != LoopReport::Verdict::kFailed) continue;
    llvm::errs() << loop.position.Describe() << ": warning: " << loop.DescribeFailure() << '\n';
  }
  if (absl::Status status = WriteFile(command.output, output); !status.ok()) return status;
  if (!job.setup.options.check) return absl::OkStatus();
  return WriteFile("-", SummarizeChecks(report.loops));
}

std::string PrintLoops(const Report& report) {
  return llvm::join(llvm::map_range(report.loops, PrintLoop), "");
}

absl::Status Vectorize(const Input& input, const CommandLine& command) {
  Job job = command.job;
  job.setup.log = &llvm::errs();
  std::shared_ptr<Tracer> tracer;
  if (command.explain || !command.trace.empty()) {
    job.setup.observers.push_back(tracer = std::make_shared<Tracer>(job.setup));
  }
  absl::StatusOr<JobResult> result = RunJob(input, job);
  if (!result.ok()) return result.status();
  llvm::errs() << result->warnings;
  if (tracer) {
    tracer->trace().input = input.name;
    ConfirmFlagCures(command.input, command.clang_flags, job, *tracer);
  }
  // The trace is wanted most when a pass has failed.
  if (!command.trace.empty()) {
    const absl::Status status = WriteFile(command.trace, trace::WriteJson(tracer->trace()));
    if (!status.ok()) return status;
  }

  const Report report = {.loops = std::move(result->loops)};
  if (command.explain) {
    const std::string explanation = trace::Explain(tracer->trace());
    if (command.json || job.emit != Emit::kNothing) {
      llvm::errs() << explanation;
    } else if (!explanation.empty()) {
      return WriteResult(command, report, explanation);
    }
  }
  if (command.json) return WriteResult(command, report, PrintJson(report));
  if (job.emit == Emit::kNothing) {
    return WriteResult(command, report,
                       report.loops.empty() ? input.name + ": no loop reaches the vectorizer\n"
                                            : PrintLoops(report));
  }
  for (const LoopReport& loop : report.loops) {
    // Its plan is missing from the output.
    if (input.kind == Input::Kind::kPlans && loop.verdict == LoopReport::Verdict::kDeclined)
      llvm::errs() << PrintLoop(loop);
  }
  return WriteResult(command, report, result->output);
}

absl::Status VectorizeProject(const CommandLine& command) {
  const absl::StatusOr<Report> report =
      ReportOnProject(command.project, command.clang_flags, command.job, llvm::errs());
  if (!report.ok()) return report.status();
  const absl::Status status = WriteResult(
      command, *report,
      command.json ? PrintJson(*report) : PrintLoops(*report) + "\n" + PrintTotals(*report));
  if (!status.ok() || report->errors.empty()) return status;
  return BadInput("the report leaves out these files:\n" + llvm::join(report->errors, "\n"));
}

// LLVM answers some bad input with a fatal error.
void ExitOnFatalError(void* input_name, const char* reason, bool) {
  llvm::errs() << "vplan-opt: " << *static_cast<const std::string*>(input_name) << ": " << reason
               << '\n';
  std::_Exit(EXIT_FAILURE);
}

absl::Status Run(llvm::ArrayRef<llvm::StringRef> arguments) {
  if (arguments.empty() && ::isatty(STDIN_FILENO)) return BadInput("there is no input. See --help");
  const absl::StatusOr<CommandLine> command = ParseCommandLine(arguments);
  if (!command.ok()) return command.status();
  switch (command->action) {
    case Action::kHelp:
      return WriteFile("-", CommandLineHelp());
    case Action::kVersion:
      return WriteFile("-",
                       std::string("vplan-opt ") + kVersion + " (LLVM " LLVM_VERSION_STRING ")\n");
    case Action::kListPasses:
      return WriteFile("-", ListPasses(command->job.setup.pipeline));
    case Action::kRun:
    case Action::kCompare:
      break;
  }
  if (!command->project.empty()) return VectorizeProject(*command);
  std::string name = InputName(command->input).str();
  const llvm::ScopedFatalErrorHandler handler(ExitOnFatalError, &name);
  llvm::CrashRecoveryContext::Enable();
  const absl::StatusOr<Input> input = ReadInput(command->input, command->clang_flags);
  llvm::CrashRecoveryContext::Disable();
  if (!input.ok()) return input.status();
  return command->action == Action::kCompare ? Compare(*input) : Vectorize(*input, *command);
}

}  // namespace
}  // namespace vplan

int main(int argc, char** argv) {
  const llvm::InitLLVM llvm(argc, argv);
  // Past a limit on the size of files, a write then fails as it does on a full disk.
  std::signal(SIGXFSZ, SIG_IGN);
  llvm::setBugReportMsg("vplan-opt crashed. Please report it to VPlan, with the input.\n");
  const absl::Status status = vplan::Run(std::vector<llvm::StringRef>(argv + 1, argv + argc));
  if (!status.ok()) llvm::errs() << "vplan-opt: " << vplan::MessageOf(status) << '\n';
  return status.ok() ? EXIT_SUCCESS : EXIT_FAILURE;
}
