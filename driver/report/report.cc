#include "driver/report/report.h"

#include <map>

#include "driver/common/options.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"

namespace vplan {
namespace {

using Verdict = LoopReport::Verdict;

// A loop counts once, however many versions it has.
auto LoopsOf(const Report& report) {
  return llvm::make_filter_range(report.loops,
                                 [](const LoopReport& loop) { return loop.version.empty(); });
}

size_t CountVersions(const Report& report) {
  return llvm::count_if(report.loops, [](const LoopReport& loop) {
    return loop.vectorized() && !loop.version.empty();
  });
}

size_t CountOf(const Report& report, Verdict verdict) {
  return llvm::count_if(LoopsOf(report),
                        [&](const LoopReport& loop) { return loop.verdict == verdict; });
}

// The commonest first.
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

llvm::StringRef NameOfVerdict(Verdict verdict) {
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

// Names and paths need not be UTF-8.
llvm::json::Value JsonText(const std::string& text) {
  return llvm::json::isUTF8(text) ? text : llvm::json::fixUTF8(text);
}

void WriteLoop(const LoopReport& loop, llvm::json::OStream& json) {
  json.attribute("function", JsonText(loop.position.function));
  json.attribute("file", JsonText(loop.position.file));
  json.attribute("line", loop.position.line);
  json.attribute("column", loop.position.column);
  json.attribute("depth", loop.position.depth);
  json.attribute("outer", loop.position.outer);
  json.attribute("verdict", NameOfVerdict(loop.verdict));
  if (!loop.version.empty()) json.attribute("dispatch", loop.version);
  if (!loop.why_no_version.empty()) json.attribute("no_dispatch", loop.why_no_version);
  if (!loop.vectorized()) return json.attribute("cause", JsonText(loop.cause));
  json.attribute("vf", loop.candidate.vf.getKnownMinValue());
  json.attribute("scalable", loop.candidate.vf.isScalable());
  json.attribute("uf", loop.candidate.uf);
  json.attribute("peel", loop.candidate.peel);
  json.attribute("rows", loop.candidate.rows);
  json.attribute("tail", NameOf(loop.candidate.tail));
  json.attributeBegin("gain");
  json.rawValue(std::isfinite(loop.gain) ? llvm::formatv("{0:F2}", loop.gain).str() : "null");
  json.attributeEnd();
  json.attribute("idioms", llvm::json::Array(loop.idioms));
  json.attribute("guards", llvm::json::Array(loop.guards));
}

}  // namespace

std::string PrintLoop(const LoopReport& loop) {
  return loop.position.Describe() + ": " + loop.Describe() + "\n";
}

std::string PrintTotals(const Report& report) {
  constexpr size_t kMostCauses = 10;
  auto count = [](size_t number, const char* noun) {
    return llvm::formatv("{0} {1}{2}", number, noun, number == 1 ? "" : "s").str();
  };
  std::string text = llvm::formatv(
      "{0} in {1}: {2} vectorized, {3} at another level of their nest, {4} declined\n",
      count(llvm::range_size(LoopsOf(report)), "loop"),
      count(report.files - report.errors.size(), "file"), CountOf(report, Verdict::kVectorized),
      CountOf(report, Verdict::kOtherLevel), CountOf(report, Verdict::kDeclined));
  if (const size_t versions = CountVersions(report))
    text += count(versions, "vectorized version") + " for richer processors\n";
  auto causes = CountCauses(report);
  if (causes.empty()) return text;
  causes.resize(std::min(causes.size(), kMostCauses));
  text += "The commonest causes:\n";
  for (const auto& [cause, loops] : causes) text += llvm::formatv("{0,6}  {1}\n", loops, cause);
  return text;
}

std::string PrintJson(const Report& report) {
  std::string text;
  llvm::raw_string_ostream stream(text);
  llvm::json::OStream json(stream, /*IndentSize=*/2);
  json.object([&] {
    json.attribute("version", kReportJsonVersion);
    json.attributeObject("totals", [&] {
      json.attribute("files", report.files);
      json.attribute("loops", llvm::range_size(LoopsOf(report)));
      if (const size_t versions = CountVersions(report)) json.attribute("versions", versions);
      for (const Verdict verdict :
           {Verdict::kVectorized, Verdict::kOtherLevel, Verdict::kDeclined}) {
        json.attribute(NameOfVerdict(verdict), CountOf(report, verdict));
      }
    });
    json.attributeArray("causes", [&] {
      for (const auto& [cause, count] : CountCauses(report)) {
        json.value(llvm::json::Object{{"cause", JsonText(cause)}, {"loops", count}});
      }
    });
    json.attributeArray("loops", [&] {
      for (const LoopReport& loop : report.loops) json.object([&] { WriteLoop(loop, json); });
    });
    json.attributeArray("errors", [&] {
      for (const std::string& error : report.errors) json.value(JsonText(error));
    });
  });
  return text + "\n";
}

}  // namespace vplan
