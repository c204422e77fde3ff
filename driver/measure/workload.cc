#include "driver/measure/workload.h"

#include <sys/resource.h>

#include <chrono>
#include <cstring>
#include <map>

#include "driver/common/errors.h"
#include "driver/common/files.h"
#include "driver/common/function_names.h"
#include "driver/measure/runtime.h"
#include "driver/measure/shell.h"
#include "driver/opt/clang.h"
#include "driver/opt/subprocess.h"
#include "driver/report/sites.h"
#include "driver/report/sort_by.h"
#include "llvm/DebugInfo/Symbolize/Symbolize.h"
#include "llvm/Support/Path.h"

namespace vplan {
namespace {

constexpr char kRuntime[] =
#include "driver/measure/runtime.inc"
    ;

constexpr size_t kMostElsewhere = 20;

absl::Status CompileRuntime(const std::string& library) {
  const absl::StatusOr<std::string> clang = FindClang();
  if (!clang.ok()) return clang.status();
  const absl::StatusOr<ProgramResult> result = RunProgram(
      {*clang, "-O2", "-shared", "-fPIC", "-Wl,-z,now", "-x", "c", "-", "-o", library}, kRuntime);
  if (!result.ok() || result->exit_code == 0) return result.status();
  return BadInput("cannot build the sampler, which needs Linux with glibc 2.35 or later:\n" +
                  result->errors);
}

// A chain of additions takes a cycle each. The best of several tries was not interrupted.
double MeasureHertz() {
  constexpr int kRounds = 100'000;
  constexpr int kAdditions = 8;
  double best = 0;
  for (int attempt = 0; attempt < 30; ++attempt) {
    const auto start = std::chrono::steady_clock::now();
    uint64_t sum = 1;
    for (int round = 0; round < kRounds; ++round) {
#pragma GCC unroll kAdditions
      for (int i = 0; i < kAdditions; ++i) {
        sum += round;
        asm volatile("" : "+r"(sum));
      }
    }
    const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
    best = std::max(best, kRounds * kAdditions / time.count());
  }
  return best;
}

// Of the child processes that have ended.
double KernelSeconds() {
  rusage usage = {};
  ::getrusage(RUSAGE_CHILDREN, &usage);
  return static_cast<double>(usage.ru_stime.tv_sec) +
         static_cast<double>(usage.ru_stime.tv_usec) / 1e6;
}

uint64_t Whole(uint64_t parts) { return (parts + VPLAN_UNIT / 2) / VPLAN_UNIT; }

// The entries of the events, by their keys.
using Counts = std::map<uint64_t, vplan_entry>;

void AddCounts(const Counts& counts, Finding& loop) {
  constexpr uint64_t kBuckets = 256;
  Measurement& measured = *loop.measured;
  std::map<uint64_t, vplan_entry> buckets;
  auto count_of = [&](SiteKind kind, llvm::StringRef what) {
    const uint64_t site = SiteOf(loop.id, kind, what);
    uint64_t count = 0;
    for (const auto& [key, entry] :
         llvm::make_range(counts.lower_bound(site), counts.upper_bound(site + kBuckets - 1))) {
      count += entry.count;
      if (kind != SiteKind::kRun && kind != SiteKind::kExit) continue;
      buckets[key - site].count += entry.count;
      buckets[key - site].sum += entry.sum;
    }
    return Whole(count);
  };
  count_of(SiteKind::kRun, "");
  for (auto [kind, events] : {std::pair(SiteKind::kExit, &measured.exits),
                              std::pair(SiteKind::kSideExit, &measured.side_exits),
                              std::pair(SiteKind::kFailedGuard, &measured.failed_guards)}) {
    for (Event& event : *events) event.count = count_of(kind, event.what);
  }
  for (const vplan_entry& bucket : llvm::make_second_range(buckets)) {
    if (Whole(bucket.count) == 0 || bucket.sum == 0) continue;
    measured.trips.push_back({llvm::divideNearest(bucket.sum, bucket.count), Whole(bucket.count)});
    measured.runs += Whole(bucket.count);
    measured.iterations += Whole(bucket.sum);
  }
}

// Tells whose time the samples are.
class Timekeeper {
 public:
  explicit Timekeeper(Report& report) : workload_(*report.workload) {
    for (Finding& loop : report.loops) loops_[loop.id] = &*loop.measured;
  }

  void Add(const std::string& module, uint64_t address, const vplan_entry& entry) {
    const double seconds =
        static_cast<double>(entry.sum) / static_cast<int>(VPLAN_TICKS_PER_SECOND);
    workload_.seconds += seconds;
    workload_.samples += entry.count;
    const llvm::DILineInfo code =
        llvm::expectedToOptional(
            symbolizer_.symbolizeCode(module,
                                      {address, llvm::object::SectionedAddress::UndefSection}))
            .value_or(llvm::DILineInfo());
    llvm::StringRef file = llvm::sys::path::filename(code.FileName);
    if (Measurement* loop = file.consume_front(kLoopFilePrefix) ? loops_.lookup(file) : nullptr) {
      loop->seconds += seconds;
    } else if (code.FunctionName == "_init" || code.FunctionName == "_fini") {
      // The stubs that lead into libraries follow these, and have no symbols.
      elsewhere_["calls into libraries"] += seconds;
    } else if (code.FunctionName != llvm::DILineInfo::BadString) {
      elsewhere_[SourceName(code.FunctionName)] += seconds;
    } else {
      elsewhere_[module.empty() ? "unknown code" : llvm::sys::path::filename(module).str()] +=
          seconds;
    }
  }

  void Finish(double kernel_seconds) {
    workload_.seconds += elsewhere_["the kernel"] = kernel_seconds;
    for (const auto& [function, seconds] : elsewhere_)
      workload_.elsewhere.push_back({function, seconds});
    SortBy(workload_.elsewhere, [](const Workload::Elsewhere& each) { return -each.seconds; });
    workload_.elsewhere.resize(std::min(workload_.elsewhere.size(), kMostElsewhere));
  }

 private:
  Workload& workload_;
  llvm::StringMap<Measurement*> loops_;
  std::map<std::string, double> elsewhere_;
  llvm::symbolize::LLVMSymbolizer symbolizer_{{.Demangle = false}};
};

void ReadTable(const vplan_table& table, llvm::StringRef runtime, double kernel_seconds,
               Report& report) {
  Counts counts;
  Timekeeper timekeeper(report);
  for (const vplan_entry& entry : table.entries) {
    if (entry.key >> 63 == 0) {
      if (entry.key != 0) counts[entry.key] = entry;
      continue;
    }
    const char* path = table.module_paths[(entry.key >> VPLAN_MODULE_SHIFT) % VPLAN_MODULES];
    const std::string module(path, ::strnlen(path, VPLAN_PATH_BYTES));
    if (module != runtime)
      timekeeper.Add(module, entry.key & llvm::maskTrailingOnes<uint64_t>(VPLAN_MODULE_SHIFT),
                     entry);
  }
  timekeeper.Finish(kernel_seconds);
  for (Finding& loop : report.loops) AddCounts(counts, loop);
}

}  // namespace

absl::Status RunWorkload(llvm::StringRef command, Report& report, llvm::raw_ostream& progress) {
  const TemporaryDirectory directory;
  if (!directory.status().ok()) return directory.status();
  const std::string runtime = directory.PathOf("runtime.so");
  const std::string table = directory.PathOf("table");
  if (absl::Status status = CompileRuntime(runtime); !status.ok()) return status;
  if (absl::Status status = WriteFile(table, std::string(sizeof(vplan_table), '\0')); !status.ok())
    return status;

  progress << "Running " << command << '\n';
  const double kernel_before = KernelSeconds();
  const std::string failure =
      RunInShell("export VPLAN_TABLE=" + Quote(table) + " LD_PRELOAD=" + Quote(runtime) +
                 "\"${LD_PRELOAD:+:$LD_PRELOAD}\"; " + command);
  const absl::StatusOr<std::string> bytes = ReadFile(table);
  if (!bytes.ok()) return bytes.status();
  if (bytes->size() != sizeof(vplan_table)) return BadFile(table, "the run has damaged it");
  report.workload = {.command = command.str(), .hertz = MeasureHertz()};
  ReadTable(*reinterpret_cast<const vplan_table*>(bytes->data()), runtime,
            KernelSeconds() - kernel_before, report);

  auto any_loop = [&](auto test) { return llvm::any_of(report.loops, test); };
  if (!any_loop(
          [](const Finding& loop) { return loop.seconds() > 0 || loop.measured->runs > 0; })) {
    return BadInput("'" + command + "' " +
                    (failure.empty() ? "ran no loop of this build. Its programs must come from the "
                                       "build, and be linked dynamically"
                                     : failure + ", before any loop of this build ran"));
  }
  if (!failure.empty()) progress << "vplan-opt: warning: '" << command << "' " << failure << '\n';
  if (report.workload->samples > kMostElsewhere &&
      !any_loop([](const Finding& loop) { return loop.seconds() > 0; }))
    progress << "vplan-opt: warning: no time is seen in any loop. A program that is stripped, or "
                "built with -g0, does not show it\n";
  return absl::OkStatus();
}

}  // namespace vplan
