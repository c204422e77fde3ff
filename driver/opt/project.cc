#include "driver/opt/project.h"

#include <mutex>

#include "driver/common/errors.h"
#include "driver/common/files.h"
#include "driver/opt/compile_database.h"
#include "driver/report/report_json.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/ThreadPool.h"
#include "vplan/trace/json.h"

namespace vplan {
namespace {

absl::StatusOr<std::vector<Finding>> ExamineFile(Compilation compilation,
                                                 std::vector<std::string> clang_flags, Job job,
                                                 const Questions& questions,
                                                 llvm::StringRef traces) {
  const absl::StatusOr<Options> options = OptionsFor(compilation, job.setup.options);
  if (!options.ok()) return BadFile(compilation.file, MessageOf(options.status()));
  job.setup.options = *options;
  if (questions.assembly) clang_flags.emplace_back("-gline-tables-only");
  absl::StatusOr<Input> input;
  const auto left_out =
      CompileWithAcceptedFlags(compilation, clang_flags, [&](std::vector<std::string> flags) {
        return (input = CompileSource(compilation.file, std::move(flags))).status();
      });
  if (!left_out.ok()) return left_out.status();
  if (!left_out->empty())
    *job.setup.log << compilation.file
                   << ": note: left out what clang rejects: " << llvm::join(*left_out, " ") << '\n';

  absl::StatusOr<Examination> examination = Examine(*input, job, questions);
  if (!examination.ok()) return examination.status();
  *job.setup.log << examination->result.warnings;
  if (questions.trace && !examination->findings.empty()) {
    const absl::Status status = WriteFile(TracePath(traces, compilation.file),
                                          trace::WriteJson(examination->tracer->trace()));
    if (!status.ok()) return status;
  }
  for (Finding& loop : examination->findings) {
    loop.unit = compilation.file;
    if (!loop.position.file.empty())
      loop.position.file = ResolvePath(compilation.directory, loop.position.file);
  }
  return std::move(examination->findings);
}

void WarnOfCaveats(llvm::ArrayRef<Compilation> compilations, llvm::raw_ostream& out) {
  llvm::StringSet<> told = {""};
  for (const Compilation& compilation : compilations) {
    if (told.insert(compilation.caveat).second) {
      out << compilation.file << ": warning: " << compilation.caveat << '\n';
    }
  }
}

}  // namespace

absl::StatusOr<std::vector<Compilation>> ReadProject(llvm::StringRef path) {
  const bool is_directory = llvm::sys::fs::is_directory(path);
  std::string database =
      is_directory ? (path.rtrim('/') + "/compile_commands.json").str() : path.str();
  absl::StatusOr<std::string> text = ReadFile(database);
  if (!text.ok() && is_directory) {
    const absl::StatusOr<Report> profile = ReadProfile((path + "/" + kProfileName).str());
    if (profile.ok() && !profile->workload->commands.empty()) text = profile->workload->commands;
  }
  if (!text.ok()) {
    return BadInput(MessageOf(text.status()) +
                    ". CMake writes that file under -DCMAKE_EXPORT_COMPILE_COMMANDS=ON");
  }
  auto compilations = ParseCompileDatabase(*text, database);
  if (compilations.ok() && compilations->empty())
    return BadFile(database, "it lists no C or C++ file");
  return compilations;
}

std::string DirectoryOfProject(llvm::StringRef path) {
  const llvm::StringRef directory =
      llvm::sys::fs::is_directory(path) ? path : llvm::sys::path::parent_path(path);
  return directory.empty() ? "." : (directory.size() > 1 ? directory.rtrim('/') : directory).str();
}

void ForEachFile(llvm::ArrayRef<Compilation> compilations, llvm::StringRef prefix,
                 llvm::raw_ostream& progress, llvm::function_ref<std::string(size_t)> work) {
  std::mutex mutex;
  size_t done = 0;
  llvm::DefaultThreadPool pool;
  for (size_t i = 0; i < compilations.size(); ++i) {
    pool.async([&, i] {
      const std::string log = work(i);
      const std::lock_guard lock(mutex);
      progress << llvm::formatv("[{0}/{1}] {2}{3}\n", ++done, compilations.size(), prefix,
                                compilations[i].file)
               << log;
    });
  }
  pool.wait();
}

// The project may have been configured for GCC, or name a profile that is not there. clang tells
// of only some of the flags that it rejects at a time.
absl::StatusOr<std::vector<std::string>> CompileWithAcceptedFlags(
    Compilation& compilation, llvm::ArrayRef<std::string> clang_flags, Compiler compile) {
  std::vector<std::string> left_out;
  while (true) {
    std::vector<std::string> flags = {"-O3", "-w", "-working-directory=" + compilation.directory};
    llvm::append_range(flags, compilation.flags);
    llvm::append_range(flags, clang_flags);
    const absl::Status status = compile(std::move(flags));
    if (status.ok()) return left_out;
    const std::vector<std::string> rejected =
        TakeRejectedFlags(compilation.flags, MessageOf(status));
    if (rejected.empty()) return status;
    llvm::append_range(left_out, rejected);
  }
}

absl::StatusOr<Options> OptionsFor(const Compilation& compilation, const Options& own) {
  if (compilation.options.empty()) return own;
  absl::StatusOr<Options> options = ParseOptions(compilation.options);
  if (!options.ok()) return options;
  options->check = options->print_after_all = false;
  options->print_before.clear();
  options->print_after.clear();
  options->trace.clear();
  options->record.clear();
  options->function.clear();
  if (!options->profile.empty())
    options->profile = ResolvePath(compilation.directory, options->profile);
  return ParseOptions(PrintOptions(own), *options);
}

Report ReportOnProject(llvm::ArrayRef<Compilation> compilations,
                       llvm::ArrayRef<std::string> clang_flags, const Job& job,
                       const Questions& questions, llvm::StringRef traces,
                       llvm::raw_ostream& progress) {
  std::vector<absl::StatusOr<std::vector<Finding>>> files(compilations.size());
  ForEachFile(compilations, "", progress, [&](size_t index) {
    std::string text;
    llvm::raw_string_ostream log(text);
    Job own = job;
    own.setup.log = &log;
    own.function_may_lack = true;
    files[index] = ExamineFile(compilations[index], clang_flags, own, questions, traces);
    return text;
  });
  WarnOfCaveats(compilations, progress);

  Report report = {.files = files.size()};
  // Each file that includes a header has a copy of its loops.
  llvm::StringSet<> in_earlier_files;
  for (auto& file : files) {
    if (!file.ok()) {
      report.errors.push_back(MessageOf(file.status()));
      continue;
    }
    std::vector<std::string> keys;
    for (Finding& loop : *file) {
      keys.push_back(loop.id + loop.position.function + " " + loop.position.Describe() + " " +
                     loop.Describe());
      if (!in_earlier_files.contains(keys.back())) report.loops.push_back(std::move(loop));
    }
    in_earlier_files.insert_range(keys);
  }
  return report;
}

}  // namespace vplan
