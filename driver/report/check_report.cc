#include "driver/report/check_report.h"

#include "driver/common/errors.h"
#include "driver/common/files.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/xxhash.h"

namespace vplan {

std::string SummarizeChecks(llvm::ArrayRef<LoopReport> loops) {
  std::string text;
  size_t checked = 0;
  size_t unchecked = 0;
  for (const LoopReport& loop : loops) {
    if (!loop.vectorized()) continue;
    ++(loop.checked ? checked : unchecked);
    if (!loop.checked) {
      text += loop.position.Describe() + ": not checked: " + loop.why_unchecked + "\n";
    }
  }
  return llvm::formatv("{0}{1} loops checked, {2} not checked\n", text, checked, unchecked);
}

std::string SaveReproducer(const LoopReport& loop) {
  if (loop.reproducer.empty()) return "";
  // Named after its contents, so it replaces no other file.
  const std::string path = llvm::formatv("mismatch-{0:x-8}.vplan",
                                         static_cast<uint32_t>(llvm::xxh3_64bits(loop.reproducer)));
  const absl::Status status = WriteFile(path, loop.reproducer);
  return (status.ok() ? "to reproduce it: vplan-opt --compare " + path : MessageOf(status)) + "\n";
}

}  // namespace vplan
