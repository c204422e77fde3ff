#include "driver/flag_cures.h"

#include "driver/function_names.h"
#include "llvm/Support/FileSystem.h"

namespace vplan {

void ConfirmFlagCures(const std::string& path, std::vector<std::string> clang_flags, const Job& job,
                      Tracer& tracer) {
  const std::vector<size_t> loops = tracer.LoopsThatSuggest(Cure::kNoMathErrno);
  if (loops.empty() || !llvm::sys::fs::is_regular_file(path)) return;
  clang_flags.emplace_back("-fno-math-errno");
  const absl::StatusOr<Input> input = ReadInput(path, clang_flags);
  if (!input.ok()) return;
  Job again = {{job.setup.options, job.setup.pipeline}, job.cpu};
  again.setup.options.trace.clear();
  const absl::StatusOr<JobResult> result = RunJob(*input, again);
  if (!result.ok()) return;

  for (const size_t index : loops) {
    trace::Loop& loop = tracer.trace().loops[index];
    for (const LoopReport& report : result->loops) {
      const LoopPosition& at = report.position;
      if (report.vectorized() && at.line == loop.place.line && at.column == loop.place.column &&
          SourceName(at.function) == tracer.trace().functions[loop.function].name) {
        loop.cure =
            "if nothing reads errno, compile with -fno-math-errno (estimated "
            "gain " +
            DescribeGain(report.gain) + ")";
      }
    }
  }
}

}  // namespace vplan
