#include "driver/opt/project.h"

#include <mutex>

#include "driver/common/errors.h"
#include "driver/common/files.h"
#include "driver/opt/compile_database.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/ThreadPool.h"

namespace vplan {
namespace {

struct FileResult {
  absl::StatusOr<JobResult> result;
  std::string log;
};

// The project may have been configured for GCC, or name a profile that is not there. clang tells
// of only some of the flags that it rejects at a time.
absl::StatusOr<Input> CompileWithAcceptedFlags(Compilation compilation,
                                               llvm::ArrayRef<std::string> clang_flags) {
  std::vector<std::string> left_out;
  while (true) {
    std::vector<std::string> flags = {"-O3", "-w", "-working-directory=" + compilation.directory};
    llvm::append_range(flags, compilation.flags);
    llvm::append_range(flags, clang_flags);
    absl::StatusOr<Input> input = CompileSource(compilation.file, std::move(flags));
    if (input.ok()) {
      if (!left_out.empty()) {
        input->warnings += compilation.file +
                           ": note: left out what clang rejects: " + llvm::join(left_out, " ") +
                           "\n";
      }
      return input;
    }
    const std::vector<std::string> rejected =
        TakeRejectedFlags(compilation.flags, MessageOf(input.status()));
    if (rejected.empty()) return input;
    llvm::append_range(left_out, rejected);
  }
}

// The build's options decide what becomes of a loop, but not what the report prints or writes.
absl::StatusOr<Options> OptionsFor(const Compilation& compilation, const Options& own) {
  if (compilation.options.empty()) return own;
  absl::StatusOr<Options> options = ParseOptions(compilation.options);
  if (!options.ok()) return options;
  options->check = options->print_after_all = false;
  options->print_before.clear();
  options->print_after.clear();
  options->trace.clear();
  // A file that lacks the function would count as an error.
  options->function.clear();
  return ParseOptions(PrintOptions(own), *options);
}

FileResult RunFile(const Compilation& compilation, llvm::ArrayRef<std::string> clang_flags,
                   Job job) {
  const absl::StatusOr<Options> options = OptionsFor(compilation, job.setup.options);
  if (!options.ok()) return {BadFile(compilation.file, MessageOf(options.status()))};
  job.setup.options = *options;
  const absl::StatusOr<Input> input = CompileWithAcceptedFlags(compilation, clang_flags);
  if (!input.ok()) return {input.status()};
  FileResult file;
  llvm::raw_string_ostream log(file.log);
  job.setup.log = &log;
  file.result = RunJob(*input, job);
  if (file.result.ok()) file.log += file.result->warnings;
  return file;
}

}  // namespace

absl::StatusOr<Report> ReportOnProject(llvm::StringRef path,
                                       llvm::ArrayRef<std::string> clang_flags, const Job& job,
                                       llvm::raw_ostream& progress) {
  const std::string database = llvm::sys::fs::is_directory(path)
                                   ? (path.rtrim('/') + "/compile_commands.json").str()
                                   : path.str();
  const absl::StatusOr<std::string> text = ReadFile(database);
  if (!text.ok()) {
    return BadInput(MessageOf(text.status()) +
                    ". CMake writes that file under -DCMAKE_EXPORT_COMPILE_COMMANDS=ON");
  }
  const auto compilations = ParseCompileDatabase(*text, database);
  if (!compilations.ok()) return compilations.status();
  if (compilations->empty()) return BadFile(database, "it lists no C or C++ file");

  std::vector<FileResult> files(compilations->size());
  std::mutex mutex;
  size_t done = 0;
  llvm::DefaultThreadPool pool;
  for (size_t i = 0; i < files.size(); ++i) {
    pool.async([&, i] {
      files[i] = RunFile((*compilations)[i], clang_flags, job);
      const std::lock_guard lock(mutex);
      progress << llvm::formatv("[{0}/{1}] {2}\n", ++done, files.size(), (*compilations)[i].file)
               << files[i].log;
    });
  }
  pool.wait();

  Report report = {.files = files.size()};
  // Each file that includes a header has a copy of its loops.
  llvm::StringSet<> in_earlier_files;
  for (auto [compilation, file] : llvm::zip(*compilations, files)) {
    if (!file.result.ok()) {
      report.errors.push_back(MessageOf(file.result.status()));
      continue;
    }
    std::vector<std::string> keys;
    for (LoopReport& loop : file.result->loops) {
      LoopPosition& position = loop.position;
      if (!position.file.empty()) position.file = ResolvePath(compilation.directory, position.file);
      keys.push_back(position.function + " " + position.Describe() + " " + loop.Describe());
      if (!in_earlier_files.contains(keys.back())) report.loops.push_back(std::move(loop));
    }
    in_earlier_files.insert_range(keys);
  }
  return report;
}

}  // namespace vplan
