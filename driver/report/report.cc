#include "driver/report/report.h"

#include <map>

#include "driver/report/ranking.h"
#include "llvm/Support/FormatVariadic.h"

namespace vplan {

using Verdict = LoopReport::Verdict;

namespace {

auto LoopsOf(const Report& report) {
  return llvm::make_filter_range(report.loops,
                                 [](const LoopReport& loop) { return loop.version.empty(); });
}

}  // namespace

size_t CountLoops(const Report& report) { return llvm::range_size(LoopsOf(report)); }

size_t CountVersions(const Report& report) {
  return llvm::count_if(report.loops, [](const LoopReport& loop) {
    return loop.vectorized() && !loop.version.empty();
  });
}

size_t CountOf(const Report& report, Verdict verdict) {
  return llvm::count_if(LoopsOf(report),
                        [&](const LoopReport& loop) { return loop.verdict == verdict; });
}

std::vector<std::pair<std::string, size_t>> CountCauses(const Report& report) {
  std::map<std::string, size_t> counts;
  for (const LoopReport& loop : LoopsOf(report)) {
    if (loop.verdict == Verdict::kDeclined) ++counts[loop.general_cause];
  }
  std::vector<std::pair<std::string, size_t>> causes(counts.begin(), counts.end());
  llvm::sort(causes, [](const auto& a, const auto& b) {
    return std::tie(b.second, a.first) < std::tie(a.second, b.first);
  });
  return causes;
}

llvm::StringRef NameOf(Verdict verdict) {
  switch (verdict) {
    case Verdict::kVectorized:
      return "vectorized";
    case Verdict::kDeclined:
      return "declined";
    case Verdict::kOtherLevel:
      return "other-level";
    case Verdict::kFailed:
      return "failed";
  }
  llvm_unreachable("not a verdict");
}

std::string PrintLoop(const LoopReport& loop) {
  return loop.position.Describe() + ": " + loop.Describe() + "\n";
}

std::string PrintLoops(const Report& report) {
  std::string text;
  for (const Finding& loop : report.loops) {
    text += loop.position.Describe() + ": " + loop.Describe() + " [" + DescribeOwner(loop) + "]\n";
    text += loop.explanation + PrintFixes(report, loop);
  }
  return text;
}

std::string PrintTotals(const Report& report) {
  constexpr size_t kMostCauses = 10;
  auto count = [](size_t number, const char* noun) {
    return llvm::formatv("{0} {1}{2}", number, noun, number == 1 ? "" : "s").str();
  };
  std::string text = llvm::formatv(
      "{0} in {1}: {2} vectorized, {3} at another level of their nest, {4} declined\n",
      count(CountLoops(report), "loop"), count(report.files - report.errors.size(), "file"),
      CountOf(report, Verdict::kVectorized), CountOf(report, Verdict::kOtherLevel),
      CountOf(report, Verdict::kDeclined));
  if (const size_t versions = CountVersions(report))
    text += count(versions, "vectorized version") + " for richer processors\n";
  auto causes = CountCauses(report);
  if (causes.empty()) return text;
  causes.resize(std::min(causes.size(), kMostCauses));
  text += "The commonest causes:\n";
  for (const auto& [cause, loops] : causes) text += llvm::formatv("{0,6}  {1}\n", loops, cause);
  return text;
}

}  // namespace vplan
