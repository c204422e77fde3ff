#include <unistd.h>

#include <csignal>
#include <cstdlib>

#include "driver/common/errors.h"
#include "driver/common/files.h"
#include "driver/common/version.h"
#include "driver/measure/report_command.h"
#include "driver/opt/command_line.h"
#include "driver/opt/flag_cures.h"
#include "driver/opt/plan_job.h"
#include "driver/report/check_report.h"
#include "driver/report/report.h"
#include "driver/report/report_json.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Support/CrashRecoveryContext.h"
#include "llvm/Support/FileSystem.h"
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

absl::Status WriteResult(const CommandLine& command, llvm::ArrayRef<LoopReport> loops,
                         llvm::StringRef output) {
  const Job& job = command.job;
  if (job.setup.options.stops_on_bugs() || job.passes || !job.start_after.empty()) {
    if (absl::Status status = FindFailures(loops); !status.ok()) return status;
  }
  for (const LoopReport& loop : loops) {
    if (loop.verdict != LoopReport::Verdict::kFailed) continue;
    llvm::errs() << loop.position.Describe() << ": warning: " << loop.DescribeFailure() << '\n';
  }
  if (absl::Status status = WriteFile(command.output, output); !status.ok()) return status;
  if (!job.setup.options.check) return absl::OkStatus();
  return WriteFile("-", SummarizeChecks(loops));
}

// The exit status, unless there is an error.
using Outcome = absl::StatusOr<int>;

Outcome OutcomeOf(const absl::Status& status) {
  return status.ok() ? Outcome(EXIT_SUCCESS) : status;
}

Outcome WriteReport(const CommandLine& command, const absl::StatusOr<Report>& report) {
  if (!report.ok()) return report.status();
  const absl::StatusOr<Presentation> presentation = Present(command, *report);
  if (!presentation.ok()) return presentation.status();
  const std::vector<LoopReport> loops(report->loops.begin(), report->loops.end());
  if (absl::Status status = WriteResult(command, loops, presentation->text); !status.ok())
    return status;
  if (report->errors.empty()) return presentation->exit_status;
  return BadInput("the report leaves out these files:\n" + llvm::join(report->errors, "\n"));
}

Outcome Vectorize(const Input& input, const CommandLine& command) {
  const absl::StatusOr<std::optional<Report>> profile = FindProfile(command);
  if (!profile.ok()) return profile.status();
  Job job = command.job;
  job.setup.log = &llvm::errs();
  Questions questions = QuestionsOf(command);
  if (*profile) questions.profile = &**profile;
  absl::StatusOr<Examination> examination = Examine(input, job, questions);
  if (!examination.ok()) return examination.status();
  auto& [result, findings, tracer] = *examination;
  llvm::errs() << result.warnings;
  if (tracer) ConfirmFlagCures(command.input, command.clang_flags, job, *tracer);
  // The trace is wanted most when a pass has failed.
  if (!command.trace.empty()) {
    const absl::Status status = WriteFile(command.trace, trace::WriteJson(tracer->trace()));
    if (!status.ok()) return status;
  }

  const std::string explanation = command.explain ? trace::Explain(tracer->trace()) : "";
  const bool is_json = command.format == CommandLine::Format::kJson;
  if (is_json || job.emit != Emit::kNothing) llvm::errs() << explanation;
  if (job.emit != Emit::kNothing) {
    for (const LoopReport& loop : result.loops) {
      // Its plan is missing from the output.
      if (input.kind == Input::Kind::kPlans && loop.verdict == LoopReport::Verdict::kDeclined)
        llvm::errs() << PrintLoop(loop);
    }
    return OutcomeOf(WriteResult(command, result.loops, result.output));
  }
  if (command.format != CommandLine::Format::kText || command.fixes || *profile ||
      !command.baseline.empty())
    return WriteReport(command, ReportOnFile(command, std::move(findings), *profile));
  return OutcomeOf(
      WriteResult(command, result.loops,
                  result.loops.empty() ? input.name + ": no loop reaches the vectorizer\n"
                  : command.explain    ? explanation
                                       : llvm::join(llvm::map_range(result.loops, PrintLoop), "")));
}

// A pipe can be read only once, so it is taken for code.
bool IsStoredReport(const std::string& path) {
  return llvm::sys::fs::is_regular_file(path) &&
         (path.ends_with(".profile") || LooksLikeReport(ReadFile(path).value_or("")));
}

// LLVM answers some bad input with a fatal error.
void ExitOnFatalError(void* input_name, const char* reason, bool) {
  llvm::errs() << "vplan-opt: " << *static_cast<const std::string*>(input_name) << ": " << reason
               << '\n';
  std::_Exit(EXIT_FAILURE);
}

Outcome Run(llvm::StringRef self, llvm::ArrayRef<llvm::StringRef> arguments) {
  if (arguments.empty() && ::isatty(STDIN_FILENO)) return BadInput("there is no input. See --help");
  const absl::StatusOr<CommandLine> command = ParseCommandLine(arguments);
  if (!command.ok()) return command.status();
  switch (command->action) {
    case Action::kHelp:
      return OutcomeOf(WriteFile("-", CommandLineHelp()));
    case Action::kVersion:
      return OutcomeOf(WriteFile(
          "-", std::string("vplan-opt ") + kVersion + " (LLVM " LLVM_VERSION_STRING ")\n"));
    case Action::kListPasses:
      return OutcomeOf(WriteFile("-", ListPasses(AllPasses(command->job.setup))));
    case Action::kRun:
    case Action::kCompare:
      break;
  }
  if (!command->project.empty() || !command->run.empty())
    return WriteReport(*command, ReportOnBuild(*command, self));
  if (IsStoredReport(command->input)) return WriteReport(*command, ReportFromFile(*command));
  std::vector<std::string> clang_flags = command->clang_flags;
  if (command->assembly) clang_flags.emplace_back("-gline-tables-only");
  std::string name = InputName(command->input).str();
  const llvm::ScopedFatalErrorHandler handler(ExitOnFatalError, &name);
  llvm::CrashRecoveryContext::Enable();
  const absl::StatusOr<Input> input = ReadInput(command->input, clang_flags);
  llvm::CrashRecoveryContext::Disable();
  if (!input.ok()) return input.status();
  return command->action == Action::kCompare ? OutcomeOf(Compare(*input))
                                             : Vectorize(*input, *command);
}

}  // namespace
}  // namespace vplan

int main(int argc, char** argv) {
  const llvm::InitLLVM llvm(argc, argv);
  // Past a limit on the size of files, a write then fails as it does on a full disk.
  std::signal(SIGXFSZ, SIG_IGN);
  llvm::setBugReportMsg("vplan-opt crashed. Please report it to VPlan, with the input.\n");
  const vplan::Outcome outcome =
      vplan::Run(argv[0], std::vector<llvm::StringRef>(argv + 1, argv + argc));
  if (!outcome.ok()) llvm::errs() << "vplan-opt: " << vplan::MessageOf(outcome.status()) << '\n';
  return outcome.value_or(EXIT_FAILURE);
}
