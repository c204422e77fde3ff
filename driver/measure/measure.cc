#include "driver/measure/measure.h"

#include <set>

#include "driver/common/errors.h"
#include "driver/common/files.h"
#include "driver/measure/object_swap.h"
#include "driver/measure/shell.h"
#include "driver/measure/workload.h"
#include "driver/opt/compile_database.h"
#include "driver/opt/project.h"
#include "driver/opt/subprocess.h"
#include "driver/report/report_json.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"

namespace vplan {
namespace {

namespace path = llvm::sys::path;

absl::StatusOr<std::string> FindWrapper(llvm::StringRef self) {
  const std::string real = llvm::sys::fs::getMainExecutable(self.str().c_str(), nullptr);
  auto found = llvm::sys::findProgramByName("vplan-clang",
                                            {path::parent_path(self), path::parent_path(real)});
  if (!found) found = llvm::sys::findProgramByName("vplan-clang");
  if (!found) return BadInput("vplan-clang is neither beside this program nor on the PATH");
  llvm::SmallString<128> absolute(*found);
  std::ignore = llvm::sys::fs::make_absolute(absolute);
  return absolute.str().str();
}

std::vector<std::string> FilesIn(const std::string& directory) {
  std::vector<std::string> files;
  std::error_code error;
  for (llvm::sys::fs::directory_iterator file(directory, error), end; !error && file != end;
       file.increment(error)) {
    if (file->path().ends_with(".json")) files.push_back(file->path());
  }
  return files;
}

void Join(llvm::ArrayRef<Event> more, std::vector<Event>& events) {
  for (const Event& event : more) {
    if (std::ranges::find(events, event.what, &Event::what) == events.end())
      events.push_back(event);
  }
}

// Loops that share an id share their counters, and the one that is vectorized stands for all.
absl::Status ReadLoops(const std::string& directory, Report& report) {
  std::vector<Finding> loops;
  for (const std::string& file : FilesIn(directory)) {
    absl::StatusOr<Report> part = ReadReport(file);
    if (!part.ok()) return part.status();
    std::ranges::move(part->loops, std::back_inserter(loops));
  }
  for (Finding& loop : loops) {
    if (!loop.position.places.empty())
      loop.position.file = loop.position.places[loop.position.lead].path;
  }
  std::ranges::sort(loops, {}, [](const Finding& loop) {
    return std::tuple(loop.position.file, loop.position.line, loop.position.column, loop.id,
                      -loop.gain, loop.unit);
  });
  llvm::StringMap<size_t> indices;
  for (Finding& loop : loops) {
    const auto [entry, is_new] = indices.try_emplace(loop.id, report.loops.size());
    if (is_new) {
      report.loops.push_back(std::move(loop));
      continue;
    }
    Measurement& first = *report.loops[entry->second].measured;
    first.counted |= loop.measured->counted;
    Join(loop.measured->failed_guards, first.failed_guards);
    Join(loop.measured->exits, first.exits);
    Join(loop.measured->side_exits, first.side_exits);
  }
  return absl::OkStatus();
}

class Measurer {
 public:
  Measurer(const CommandLine& command, std::string wrapper, llvm::raw_ostream& progress)
      : command_(command), wrapper_(std::move(wrapper)), progress_(progress) {
    Options options = command.job.setup.options;
    options.function.clear();
    options.record = records_;
    llvm::SmallString<128> here;
    std::ignore = llvm::sys::fs::current_path(here);
    // The compilers run in directories of their own.
    if (!options.profile.empty()) options.profile = ResolvePath(here, options.profile);
    options_ = PrintOptions(options);
  }

  absl::StatusOr<MeasuredProject> Run() {
    absl::Status status = scratch_.status();
    if (status.ok()) status = command_.project.empty() ? BuildByCommand() : BuildFromDatabase();
    if (status.ok()) status = ReadLoops(records_, result_.report);
    if (!status.ok()) return status;
    Report& report = result_.report;
    if (report.loops.empty()) {
      return BadInput(
          "no loop of the build reaches the vectorizer. It must be optimized, as by -O2" +
          llvm::Twine(report.errors.empty() ? "" : "\n") + llvm::join(report.errors, "\n"));
    }
    report.files = result_.compilations.size();
    if (status = RunWorkload(command_.run, report, progress_); !status.ok()) return status;
    report.workload->commands = std::move(database_);
    if (command_.project.empty())
      progress_ << "The build still has its counters, which slow it a little.\n";
    return std::move(result_);
  }

 private:
  // The variables serve a script and CMake's first run. MAKEFLAGS overrules a Makefile's own.
  absl::Status BuildByCommand() {
    const std::string failure = RunInShell("export PATH=" + Quote(path::parent_path(wrapper_)) +
                                           ":\"$PATH\" CC=vplan-clang CXX=vplan-clang++" +
                                           " MAKEFLAGS=\"$MAKEFLAGS CC=vplan-clang "
                                           "CXX=vplan-clang++\" VPLAN_OPTIONS=\"$VPLAN_OPTIONS,\"" +
                                           Quote(options_) + "; " + command_.build);
    // clang writes a line for each input, and may write it twice.
    std::set<std::string> entries;
    for (const std::string& file : FilesIn(records_ + "/commands")) {
      const std::string text = ReadFile(file).value_or("");
      for (const llvm::StringRef line : llvm::split(llvm::StringRef(text).rtrim(), '\n'))
        entries.insert(line.rtrim(',').str());
    }
    if (entries.empty()) {
      return BadInput("'" + command_.build + "' " +
                      (failure.empty() ? "compiled nothing with $CC, $CXX or vplan-clang. It must "
                                         "build from scratch, as 'make -B' does"
                                       : failure));
    }
    if (!failure.empty()) result_.report.errors.push_back("'" + command_.build + "' " + failure);
    database_ = "[" + llvm::join(entries, ",") + "]";
    absl::StatusOr<std::vector<Compilation>> compilations =
        ParseCompileDatabase(database_, "the build's commands");
    if (!compilations.ok()) return compilations.status();
    result_.compilations = *std::move(compilations);
    return absl::OkStatus();
  }

  absl::Status BuildFromDatabase() {
    absl::StatusOr<std::vector<Compilation>> compilations = ReadProject(command_.project);
    if (!compilations.ok()) return compilations.status();
    const std::string directory = DirectoryOfProject(command_.project);
    swap_.emplace(directory, command_.build);
    if (!swap_->has_tool())
      return BadFile(
          directory,
          "it has no Makefile or build.ninja; give the command that builds it with --build");
    std::vector<std::string> objects;
    for (const Compilation& compilation : *compilations) objects.push_back(compilation.output);
    const absl::Status built = swap_->Build(objects);
    if (!built.ok())
      progress_ << "vplan-opt: warning: " << MessageOf(built) << "; going on with what it built\n";

    // The others are precompiled headers, do not compile, or belong to no default target.
    llvm::StringSet<> seen;
    for (Compilation& compilation : *compilations) {
      if (compilation.output.ends_with(".o") && llvm::sys::fs::exists(compilation.output) &&
          seen.insert(compilation.output).second) {
        result_.compilations.push_back(std::move(compilation));
      }
    }
    if (result_.compilations.empty())
      return built.ok() ? BadFile(directory, "its build leaves no object file") : built;
    std::vector<absl::Status> statuses(result_.compilations.size());
    ForEachFile(result_.compilations, "Adding counters to ", progress_, [&](size_t index) {
      statuses[index] = Compile(index);
      return "";
    });
    for (auto [index, status] : llvm::enumerate(statuses)) {
      if (status.ok()) status = swap_->Replace(result_.compilations[index].output, ObjectOf(index));
      if (!status.ok()) result_.report.errors.push_back(MessageOf(status));
    }
    progress_ << "Linking\n";
    const absl::Status linked = swap_->Link();
    return built.ok() ? linked : absl::OkStatus();
  }

  std::string ObjectOf(size_t index) const { return scratch_.PathOf(std::to_string(index) + ".o"); }

  absl::Status Compile(size_t index) {
    Compilation& compilation = result_.compilations[index];
    return CompileWithAcceptedFlags(
               compilation, command_.clang_flags,
               [&](std::vector<std::string> flags) {
                 flags.insert(flags.begin(), wrapper_);
                 flags.insert(flags.end(),
                              {"-gline-tables-only", "-gno-split-dwarf", "-Qunused-arguments",
                               "-mllvm", "-vplan-options=" + compilation.options + options_, "-c",
                               compilation.file, "-o", ObjectOf(index)});
                 const absl::StatusOr<ProgramResult> result = RunProgram(flags);
                 if (!result.ok() || result->exit_code == 0) return result.status();
                 return BadFile(compilation.file, "clang cannot compile it\n" +
                                                      llvm::StringRef(result->errors).rtrim());
               })
        .status();
  }

  const CommandLine& command_;
  const std::string wrapper_;
  llvm::raw_ostream& progress_;
  const TemporaryDirectory scratch_;
  const std::string records_ = scratch_.PathOf("loops");
  std::string options_;
  std::string database_;
  std::optional<ObjectSwap> swap_;
  MeasuredProject result_;
};

}  // namespace

absl::StatusOr<MeasuredProject> MeasureProject(const CommandLine& command, llvm::StringRef self,
                                               llvm::raw_ostream& progress) {
  absl::StatusOr<std::string> wrapper = FindWrapper(self);
  if (!wrapper.ok()) return wrapper.status();
  return Measurer(command, *std::move(wrapper), progress).Run();
}

}  // namespace vplan
