#include "driver/measure/report_command.h"

#include "driver/common/errors.h"
#include "driver/common/files.h"
#include "driver/common/function_names.h"
#include "driver/measure/fixes.h"
#include "driver/measure/measure.h"
#include "driver/opt/project.h"
#include "driver/report/comparison.h"
#include "driver/report/html.h"
#include "driver/report/ranking.h"
#include "driver/report/report.h"
#include "driver/report/report_json.h"
#include "driver/report/sarif.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FileSystem.h"

namespace vplan {
namespace {

using Format = CommandLine::Format;
using llvm::StringRef;

std::string Absolute(StringRef path) {
  llvm::SmallString<128> here;
  std::ignore = llvm::sys::fs::current_path(here);
  return ResolvePath(here, path);
}

std::string ProfilePath(const CommandLine& command) {
  if (!command.profile.empty()) return command.profile;
  return command.project.empty() ? kProfileName
                                 : DirectoryOfProject(command.project) + "/" + kProfileName;
}

// `name` is the path of `file`, or its last parts.
bool Names(StringRef name, StringRef file) {
  return file.ends_with(("/" + name).str()) || llvm::sys::fs::equivalent(name, file);
}

bool IsNarrowed(const CommandLine& command) {
  const bool is_build = !command.project.empty() || !command.run.empty();
  return (is_build && command.input != "-") || !command.job.setup.options.function.empty();
}

// Keeps the loops of `file`, unless it is "-", and of `function`, inlined or not.
absl::Status Narrow(StringRef file, StringRef function, Report& report) {
  if (file == "-" && function.empty()) return absl::OkStatus();
  std::erase_if(report.loops, [&](const Finding& loop) {
    auto in_file = [&](const SourcePlace& place) { return Names(file, place.path); };
    auto in_function = [&](const SourcePlace& place) {
      return NamesFunction(function, place.function);
    };
    return (file != "-" && !Names(file, loop.unit) &&
            llvm::none_of(loop.position.places, in_file)) ||
           (!NamesFunction(function, loop.position.function) &&
            llvm::none_of(loop.position.places, in_function));
  });
  if (!report.loops.empty() || !report.errors.empty()) return absl::OkStatus();
  return BadInput("the build has no loop" +
                  (function.empty() ? "" : " of a function '" + function.str() + "'") +
                  (file == "-" ? "" : " in a file '" + file.str() + "'"));
}

void Measure(const CommandLine& command, const Report& profile, Report& report) {
  for (const std::string& file : AddMeasurements(profile, report)) {
    llvm::errs() << "vplan-opt: warning: " << ProfilePath(command) << " is stale for "
                 << ShortPath(file)
                 << ", some of whose loops it does not know. --run records it again\n";
  }
}

// Not all files need compiling for one of them, or for an account of the loops that take time.
std::vector<Compilation> Needed(const CommandLine& command, const std::optional<Report>& profile,
                                std::vector<Compilation> compilations) {
  llvm::StringSet<> hot;
  if (profile && !IsNarrowed(command) && (!command.trace.empty() || command.explain)) {
    for (const Finding& loop : profile->loops) {
      if (loop.seconds() > 0) hot.insert(loop.unit);
    }
  }
  auto is_spare = [&](const Compilation& each) {
    return !hot.contains(each.file) && !Names(command.input, each.file);
  };
  if (!llvm::all_of(compilations, is_spare)) std::erase_if(compilations, is_spare);
  return compilations;
}

absl::StatusOr<Report> Examine(const CommandLine& command, llvm::ArrayRef<Compilation> compilations,
                               const std::optional<Report>& profile) {
  if (!command.trace.empty()) {
    if (const std::error_code error = llvm::sys::fs::create_directories(command.trace))
      return BadFile(command.trace, "cannot hold traces: " + error.message());
  }
  Questions questions = QuestionsOf(command);
  if (profile) questions.profile = &*profile;
  // The function may have been inlined.
  Job job = command.job;
  job.setup.options.function.clear();
  Report report = ReportOnProject(Needed(command, profile, compilations), command.clang_flags, job,
                                  questions, command.trace, llvm::errs());
  if (profile) Measure(command, *profile, report);
  return report;
}

absl::StatusOr<Report> Run(const CommandLine& command, StringRef self) {
  absl::StatusOr<MeasuredProject> project = MeasureProject(command, self, llvm::errs());
  if (!project.ok()) return project.status();
  Report& report = project->report;
  // The measurements are safe before the long search for fixes.
  const std::string path = ProfilePath(command);
  absl::Status status = WriteFile(path, PrintProfile(report));
  if (!status.ok()) return status;
  if (!command.no_fixes)
    TryFixes(project->compilations, command.clang_flags, command.job, report, llvm::errs());
  if (status = WriteFile(path, PrintProfile(report)); !status.ok()) return status;
  llvm::errs() << "Wrote " << path
               << ". To plan from it, build with VPLAN_OPTIONS=profile=" << Absolute(path)
               << "\n\n";
  if (!command.explain && command.trace.empty()) return std::move(report);
  return Examine(command, project->compilations, report);
}

std::string PrintText(const CommandLine& command, const Report& report) {
  const bool is_narrowed = IsNarrowed(command);
  const std::string loops =
      report.workload ? PrintRanking(report, is_narrowed) : PrintLoops(report);
  if (is_narrowed || (command.project.empty() && !report.workload && report.files == 1))
    return loops;
  const std::string totals = PrintTotals(report);
  return loops + "\n" + (report.workload ? totals.substr(0, totals.find('\n') + 1) : totals);
}

}  // namespace

Questions QuestionsOf(const CommandLine& command) {
  return {.cures = command.format != Format::kText && command.format != Format::kDiff,
          .explanations = command.explain,
          .trace = !command.trace.empty(),
          .assembly = command.assembly};
}

absl::StatusOr<std::optional<Report>> FindProfile(const CommandLine& command) {
  const std::string path = ProfilePath(command);
  if (command.profile.empty() && (command.project.empty() || !llvm::sys::fs::exists(path)))
    return std::nullopt;
  absl::StatusOr<Report> profile = ReadProfile(path);
  if (profile.ok()) return *std::move(profile);
  if (!command.profile.empty()) return profile.status();
  llvm::errs() << "vplan-opt: warning: " << MessageOf(profile.status())
               << ". The loops are not ranked\n";
  return std::nullopt;
}

absl::StatusOr<Report> ReportOnBuild(const CommandLine& command, StringRef self) {
  absl::StatusOr<Report> report;
  absl::StatusOr<std::vector<Compilation>> compilations;
  if (command.run.empty()) {
    compilations = ReadProject(command.project);
    if (!compilations.ok()) return compilations.status();
    const absl::StatusOr<std::optional<Report>> profile = FindProfile(command);
    if (!profile.ok()) return profile.status();
    report = Examine(command, *compilations, *profile);
  } else {
    report = Run(command, self);
  }
  if (!report.ok()) return report;
  if (absl::Status status = Narrow(command.input, command.job.setup.options.function, *report);
      !status.ok())
    return status;
  if (command.fixes && compilations.ok())
    TryFixes(*compilations, command.clang_flags, command.job, *report, llvm::errs());
  return report;
}

Report ReportOnFile(const CommandLine& command, std::vector<Finding> loops,
                    const std::optional<Report>& profile) {
  Report report = {.loops = std::move(loops)};
  if (profile) Measure(command, *profile, report);
  if (!command.fixes) return report;
  const Compilation compilation = {Absolute("."), Absolute(command.input)};
  for (Finding& loop : report.loops) loop.unit = compilation.file;
  TryFixes(compilation, command.clang_flags, command.job, report, llvm::errs());
  return report;
}

absl::StatusOr<Report> ReportFromFile(const CommandLine& command) {
  if (command.explain || !command.trace.empty() || command.job.emit != Emit::kNothing)
    return BadFile(
        command.input,
        "a stored report has no plans; --explain, --trace and --emit need the source, or -p");
  absl::StatusOr<Report> report = ReadReport(command.input);
  if (!report.ok()) return report;
  const absl::Status status = Narrow("-", command.job.setup.options.function, *report);
  return status.ok() ? std::move(report) : status;
}

absl::StatusOr<Presentation> Present(const CommandLine& command, Report report) {
  const bool is_one_file = command.project.empty() && !report.workload && report.files == 1;
  // The JSON of one file lists each copy of a loop, as its plain report does.
  if (!is_one_file || command.format != Format::kJson) Rank(report);
  if (!command.baseline.empty()) {
    absl::StatusOr<Report> baseline = ReadReport(command.baseline);
    if (!baseline.ok()) return baseline.status();
    if (IsNarrowed(command))
      Narrow(command.project.empty() ? "-" : command.input, command.job.setup.options.function,
             *baseline)
          .IgnoreError();
    Rank(*baseline);
    const Comparison comparison = Compare(*baseline, report);
    return Presentation{comparison.text, comparison.lost > 0 ? kLostLoops : 0};
  }
  switch (command.format) {
    case Format::kText:
      return Presentation{PrintText(command, report)};
    case Format::kJson:
      if (report.workload) report.workload->commands.clear();
      return Presentation{PrintJson(report)};
    case Format::kSarif:
      return Presentation{PrintSarif(report)};
    case Format::kHtml:
      return Presentation{PrintHtml(report)};
    case Format::kDiff:
      return Presentation{PrintPatch(report)};
  }
  llvm_unreachable("not a format");
}

}  // namespace vplan
