#include <unistd.h>

#include <cstdlib>

#include "driver/check_report.h"
#include "driver/command_line.h"
#include "driver/errors.h"
#include "driver/files.h"
#include "driver/flag_cures.h"
#include "driver/plan_job.h"
#include "driver/tracer.h"
#include "driver/version.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Config/llvm-config.h"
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

std::string ReportLine(const LoopReport& loop) {
  return loop.position.Describe() + ": " + loop.Describe() + "\n";
}

absl::Status FindFailures(llvm::ArrayRef<LoopReport> loops) {
  std::string text;
  for (const LoopReport& loop : loops) {
    if (loop.verdict != LoopReport::Verdict::kFailed) continue;
    text += loop.position.Describe() + ": " + loop.cause + "\n" +
            SaveReproducer(loop);
  }
  return text.empty()
             ? absl::OkStatus()
             : absl::InternalError(llvm::StringRef(text).rtrim().str());
}

absl::Status Compare(const Input& input) {
  if (input.kind != Input::Kind::kPlans)
    return BadFile(input.name, "--compare needs a plan file");
  const absl::StatusOr<LoopReport> report = ComparePlans(input);
  if (!report.ok()) return report.status();
  if (absl::Status status = FindFailures(*report); !status.ok()) return status;
  return WriteFile("-", SummarizeChecks(*report));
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
    const absl::Status status =
        WriteFile(command.trace, trace::WriteJson(tracer->trace()));
    if (!status.ok()) return status;
  }
  if (absl::Status status = FindFailures(result->loops); !status.ok())
    return status;

  std::string& output = result->output;
  for (const LoopReport& loop : result->loops) {
    if (job.emit == Emit::kNothing) {
      output += ReportLine(loop);
    } else if (input.kind == Input::Kind::kPlans && !loop.vectorized()) {
      // The plan is missing from the output.
      llvm::errs() << ReportLine(loop);
    }
  }
  if (command.explain && job.emit == Emit::kNothing) {
    output = trace::Explain(tracer->trace());
  } else if (command.explain) {
    llvm::errs() << trace::Explain(tracer->trace());
  }
  if (job.emit == Emit::kNothing && output.empty()) {
    output = input.name + ": no loop reaches the vectorizer\n";
  }
  if (absl::Status status = WriteFile(command.output, output); !status.ok())
    return status;
  return job.setup.options.check
             ? WriteFile("-", SummarizeChecks(result->loops))
             : absl::OkStatus();
}

// LLVM answers some bad input with a fatal error.
void ExitOnFatalError(void* input_name, const char* reason, bool) {
  llvm::errs() << "vplan-opt: " << *static_cast<const std::string*>(input_name)
               << ": " << reason << '\n';
  std::_Exit(EXIT_FAILURE);
}

absl::Status Run(llvm::ArrayRef<llvm::StringRef> arguments) {
  if (arguments.empty() && ::isatty(STDIN_FILENO))
    return BadInput("there is no input. See --help");
  const absl::StatusOr<CommandLine> command = ParseCommandLine(arguments);
  if (!command.ok()) return command.status();
  switch (command->action) {
    case Action::kHelp:
      return WriteFile("-", CommandLineHelp());
    case Action::kVersion:
      return WriteFile("-", std::string("vplan-opt ") + kVersion +
                                " (LLVM " LLVM_VERSION_STRING ")\n");
    case Action::kListPasses:
      return WriteFile("-", ListPasses(command->job.setup.pipeline));
    case Action::kRun:
    case Action::kCompare:
      break;
  }
  absl::StatusOr<Input> input = ReadInput(command->input, command->clang_flags);
  if (!input.ok()) return input.status();
  const llvm::ScopedFatalErrorHandler handler(ExitOnFatalError, &input->name);
  return command->action == Action::kCompare ? Compare(*input)
                                             : Vectorize(*input, *command);
}

}  // namespace
}  // namespace vplan

int main(int argc, char** argv) {
  const llvm::InitLLVM llvm(argc, argv);
  llvm::setBugReportMsg(
      "vplan-opt crashed. Please report it to VPlan, with the input.\n");
  const absl::Status status =
      vplan::Run(std::vector<llvm::StringRef>(argv + 1, argv + argc));
  if (!status.ok())
    llvm::errs() << "vplan-opt: " << vplan::MessageOf(status) << '\n';
  return status.ok() ? EXIT_SUCCESS : EXIT_FAILURE;
}
