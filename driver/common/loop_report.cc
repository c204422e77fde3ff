#include "driver/common/loop_report.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"

namespace vplan {
namespace {

std::string DescribeGuards(llvm::ArrayRef<std::string> guards) {
  constexpr size_t kMostNamed = 3;
  const std::string named = "runs if " + llvm::join(guards.take_front(kMostNamed), "; ");
  if (guards.size() <= kMostNamed) return named;
  return named + "; and " + std::to_string(guards.size() - kMostNamed) + " more";
}

std::string ListChoices(const LoopReport& report, llvm::ArrayRef<std::string> guards) {
  const Candidate& candidate = report.candidate;
  std::vector<std::string> facts = {"VF " + DescribeLanes(candidate.vf)};
  if (!report.position.block) facts.push_back("UF " + std::to_string(candidate.uf));
  if (!report.version.empty()) facts.push_back(report.version + " version");
  if (report.position.outer) facts.emplace_back("outer loop");
  llvm::append_range(facts, report.idioms);
  if (candidate.peel) facts.emplace_back("peeled for alignment");
  if (candidate.rows) facts.emplace_back("short rows");
  if (candidate.channels) facts.emplace_back("3 or 4 channels");
  if (!report.position.block) facts.emplace_back(DescribeTail(candidate.tail));
  if (!guards.empty()) facts.push_back(DescribeGuards(guards));
  if (report.gain > 0) facts.push_back("estimated gain " + DescribeGain(report.gain));
  return llvm::join(facts, ", ");
}

}  // namespace

llvm::StringRef DescribeTail(Tail tail) {
  switch (tail) {
    case Tail::kScalar:
      return "scalar tail";
    case Tail::kEpilogue:
      return "vector epilogue";
    case Tail::kFold:
      return "folded tail";
    case Tail::kFoldedEpilogue:
      return "folded epilogue";
    case Tail::kOverlap:
      return "overlapping tail";
  }
  llvm_unreachable("not a tail");
}

std::string LoopPosition::Describe() const {
  if (line != 0 && !file.empty()) return llvm::formatv("{0}:{1}:{2}", file, line, column);
  return header.empty() ? function : function + ":%" + header;
}

std::string LoopPosition::DescribeInlining() const {
  std::vector<std::string> calls;
  for (const SourcePlace& place : llvm::ArrayRef(places).take_front(lead)) {
    const llvm::StringRef name = place.function;
    calls.push_back(llvm::formatv("{0} ({1}:{2}:{3})",
                                  name.starts_with("operator") ? name : name.split('<').first,
                                  llvm::sys::path::filename(place.path), place.line, place.column));
  }
  return calls.empty() ? "" : "in " + llvm::join(calls, ", called by ");
}

std::string LoopReport::Describe() const {
  const std::string kind = position.block ? "block" : "loop";
  const std::string inlining =
      position.lead == 0 ? "" : "; the " + kind + " is " + position.DescribeInlining();
  if (!vectorized())
    return kind + " not vectorized: " + (version.empty() ? "" : "for " + version + ", ") + cause +
           inlining;
  std::string remark = "vectorized " + kind + " (" + ListChoices(*this, guards) + ")";
  if (!level_reason.empty()) remark += ": " + level_reason;
  if (!why_no_version.empty()) remark += "; no version for a richer processor: " + why_no_version;
  return remark + inlining;
}

std::string LoopReport::DescribeFailure() const {
  return Describe() +
         ". The loop stays scalar, and the program is not affected. Please report this to VPlan, "
         "with the source file and the compiler's flags; the option verify-each names the pass";
}

std::string LoopReport::DescribeChoice() const { return ListChoices(*this, {}); }

std::string DescribeLanes(llvm::ElementCount lanes) {
  return (lanes.isScalable() ? "vscale x " : "") + std::to_string(lanes.getKnownMinValue());
}

std::string DescribeGain(double gain) { return llvm::formatv("{0:F1}x", gain); }

}  // namespace vplan
