#include "driver/report/sarif.h"

#include "driver/common/version.h"
#include "driver/report/ranking.h"
#include "driver/report/report.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "vplan/trace/json_records.h"

namespace vplan {
namespace {

using llvm::json::Array;
using llvm::json::Object;
using Verdict = LoopReport::Verdict;

// A scalar loop that takes this share of the time is worth a warning.
constexpr double kHotShare = 0.02;

constexpr std::pair<Verdict, const char*> kRules[] = {
    {Verdict::kVectorized, "The loop is vectorized."},
    {Verdict::kDeclined, "The loop stays scalar."},
    {Verdict::kOtherLevel, "A loop inside it or around it is vectorized instead."},
    {Verdict::kFailed, "The loop stays scalar because of a bug in VPlan."}};

std::string Encode(llvm::StringRef path) {
  std::string uri;
  for (const char c : path) {
    const bool is_plain = llvm::isAlnum(c) || llvm::StringRef("/-._~").contains(c);
    uri += is_plain ? std::string(1, c) : "%" + llvm::toHex(llvm::StringRef(&c, 1));
  }
  return uri;
}

// In a message, "[a](1)" would be a link and "{0}" an argument.
Object Message(llvm::StringRef text) {
  std::string plain;
  for (const char c : JsonText(text)) {
    if (c == '[' || c == ']' || c == '\\') plain += '\\';
    if (c == '{' || c == '}') plain += c;
    plain += c;
  }
  return Object{{"text", plain}};
}

Object Artifact(llvm::StringRef path) {
  const std::string near = ShortPath(path);
  if (near.starts_with('/')) return Object{{"uri", "file://" + Encode(near)}};
  return Object{{"uri", Encode(near)}, {"uriBaseId", "SRCROOT"}};
}

Object Location(llvm::StringRef path, unsigned line, unsigned column, SourceFiles& sources) {
  Object region{{"startLine", line}};
  const llvm::StringRef text = sources.Line(path, line);
  // The compiler counts bytes, and SARIF characters.
  auto goes_on = [](char c) { return (c & 0xC0) == 0x80; };
  if (column != 0)
    region["startColumn"] = column - llvm::count_if(text.take_front(column - 1), goes_on);
  if (!text.empty()) region["snippet"] = Object{{"text", JsonText(text)}};
  return Object{{"physicalLocation",
                 Object{{"artifactLocation", Artifact(path)}, {"region", std::move(region)}}}};
}

Object FixOf(const Report& report, const Finding& loop, const Fix& fix) {
  Array replacements;
  for (const auto& [line, text] : fix.edits) {
    // Such a region leaves out the end of the line.
    replacements.push_back(
        Object{{"deletedRegion", Object{{"startLine", line}}},
               {"insertedContent", Object{{"text", JsonText(llvm::StringRef(text).rtrim('\r'))}}}});
  }
  return Object{{"description", Message(DescribeFix(report, loop, fix) + ". You promise that " +
                                        fix.promise + ".")},
                {"artifactChanges",
                 Array{Object{{"artifactLocation", Artifact(loop.position.places.front().path)},
                              {"replacements", std::move(replacements)}}}}};
}

Object ResultOf(const Report& report, const Finding& loop, SourceFiles& sources) {
  const LoopPosition& position = loop.position;
  const double share = report.ShareOf(loop);
  std::vector<std::string> sentences = {loop.Describe()};
  if (share > 0) sentences.push_back(llvm::formatv("It takes {0:F1}% of the time", 100 * share));
  if (!loop.advice.empty() && loop.fixes.empty()) sentences.push_back("Cure: " + loop.advice);
  Array fixes;
  for (const Fix& fix : loop.fixes) {
    sentences.push_back("Fix: " + DescribeFix(report, loop, fix) + ". You promise that " +
                        fix.promise);
    if (!fix.edits.empty() && !position.places.empty()) fixes.push_back(FixOf(report, loop, fix));
  }
  Object location = position.line == 0
                        ? Object()
                        : Location(position.file, position.line, position.column, sources);
  location["logicalLocations"] =
      Array{Object{{"name", JsonText(loop.Name())}, {"kind", "function"}}};
  const bool warns = loop.verdict == Verdict::kFailed || !loop.fixes.empty() ||
                     (loop.verdict == Verdict::kDeclined && share >= kHotShare);
  const bool is_fine = !warns && loop.verdict != Verdict::kDeclined;
  Object result{{"ruleId", NameOf(loop.verdict)},
                {"kind", is_fine ? "informational" : "fail"},
                {"level", is_fine ? "none"
                          : warns ? "warning"
                                  : "note"},
                {"message", Message(llvm::join(sentences, ". ") + ".")},
                {"locations", Array{std::move(location)}}};
  if (!loop.id.empty()) result["partialFingerprints"] = Object{{"vplanLoop/v1", loop.id}};
  if (report.workload) result["rank"] = std::min(100 * share, 100.0);
  if (!fixes.empty()) result["fixes"] = std::move(fixes);
  Array related;
  for (const auto [index, place] : llvm::enumerate(position.places)) {
    if (index == position.lead || place.line == 0) continue;
    Object other = Location(place.path, place.line, place.column, sources);
    other["id"] = index;
    other["message"] = Message((index == 0 ? "The loop, in " : "Inlined into ") + place.function);
    related.push_back(std::move(other));
  }
  if (!related.empty()) result["relatedLocations"] = std::move(related);
  return result;
}

}  // namespace

std::string PrintSarif(const Report& report) {
  Array rules;
  for (const auto& [verdict, summary] : kRules)
    rules.push_back(Object{{"id", NameOf(verdict)}, {"shortDescription", Message(summary)}});
  SourceFiles sources;
  Array results;
  for (const Finding& loop : report.loops) results.push_back(ResultOf(report, loop, sources));
  Array errors;
  for (const std::string& error : report.errors)
    errors.push_back(Object{{"level", "error"}, {"message", Message(error)}});
  llvm::SmallString<128> here;
  std::ignore = llvm::sys::fs::current_path(here);

  Object run{
      {"tool",
       Object{{"driver",
               Object{{"name", "VPlan"}, {"version", kVersion}, {"rules", std::move(rules)}}}}},
      {"invocations", Array{Object{{"executionSuccessful", report.errors.empty()},
                                   {"toolExecutionNotifications", std::move(errors)}}}},
      {"originalUriBaseIds",
       Object{{"SRCROOT", Object{{"uri", "file://" + Encode(here.str().rtrim('/')) + "/"}}}}},
      {"columnKind", "unicodeCodePoints"},
      {"results", std::move(results)}};
  return llvm::formatv("{0:2}\n", llvm::json::Value(Object{
                                      {"$schema", "https://json.schemastore.org/sarif-2.1.0.json"},
                                      {"version", "2.1.0"},
                                      {"runs", Array{std::move(run)}}}));
}

}  // namespace vplan
