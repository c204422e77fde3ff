#include "driver/project.h"

#include <mutex>

#include "driver/compile_database.h"
#include "driver/errors.h"
#include "driver/files.h"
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

// The project may have been configured for GCC, some of whose flags clang
// rejects.
absl::StatusOr<Input> CompileWithKnownFlags(const std::string& file,
                                            std::vector<std::string> flags) {
  absl::StatusOr<Input> input = CompileSource(file, flags);
  if (input.ok()) return input;
  const std::string message = MessageOf(input.status());
  const size_t count = flags.size();
  llvm::erase_if(flags, [&](const std::string& flag) {
    return llvm::StringRef(message).contains("unknown argument: '" + flag + "'") ||
           llvm::StringRef(message).contains("unknown argument '" + flag + "'");
  });
  return flags.size() < count ? CompileSource(file, flags) : input;
}

FileResult RunFile(const Compilation& compilation, llvm::ArrayRef<std::string> clang_flags,
                   Job job) {
  std::vector<std::string> flags = {"-O3", "-w", "-working-directory=" + compilation.directory};
  llvm::append_range(flags, compilation.flags);
  llvm::append_range(flags, clang_flags);
  const absl::StatusOr<Input> input = CompileWithKnownFlags(compilation.file, std::move(flags));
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
