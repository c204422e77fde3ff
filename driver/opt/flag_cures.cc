#include "driver/opt/flag_cures.h"

#include "driver/common/function_names.h"
#include "llvm/Support/FileSystem.h"
#include "vplan/target/tuning.h"

namespace vplan {
namespace {

struct FlagCure {
  const char* flag;  // It adds to the flags of the cures before it.
  const char* advice;
};

// The mildest first.
constexpr FlagCure kErrnoCures[] = {
    {"-fno-math-errno", "if nothing reads errno, compile with -fno-math-errno"},
    {"-fveclib=libmvec",
     "if nothing reads errno and the last bits may change, compile with -fno-math-errno "
     "-fveclib=libmvec"},
};

// None if the file does not compile with these flags.
std::vector<LoopReport> ReportsWith(const std::string& path, llvm::ArrayRef<std::string> flags,
                                    const Job& job) {
  const absl::StatusOr<Input> input = ReadInput(path, flags);
  if (!input.ok()) return {};
  Job again = {{job.setup.options, job.setup.pipeline}, job.cpu};
  again.setup.options.trace.clear();
  return RunJob(*input, again).value_or(JobResult()).loops;
}

}  // namespace

void ConfirmFlagCures(const std::string& path, std::vector<std::string> clang_flags, const Job& job,
                      Tracer& tracer) {
  if (!llvm::sys::fs::is_regular_file(path)) return;
  trace::Trace& trace = tracer.trace();
  std::vector<size_t> uncured = tracer.LoopsThatSuggest(Cure::kNoMathErrno);
  for (const auto& [flag, advice] : kErrnoCures) {
    if (uncured.empty()) return;
    clang_flags.emplace_back(flag);
    for (const LoopReport& report : ReportsWith(path, clang_flags, job)) {
      const LoopPosition& at = report.position;
      for (const size_t index : uncured) {
        trace::Loop& loop = trace.loops[index];
        if (report.gain >= tuning::kMinGain && at.line == loop.place.line &&
            at.column == loop.place.column &&
            SourceName(at.function) == trace.functions[loop.function].name) {
          loop.cure = advice + (" (estimated gain " + DescribeGain(report.gain) + ")");
        }
      }
    }
    std::erase_if(uncured, [&](size_t index) { return !trace.loops[index].cure.empty(); });
  }
}

}  // namespace vplan
