#include "driver/report/report_json.h"

#include "driver/common/errors.h"
#include "driver/common/files.h"
#include "driver/common/options.h"
#include "driver/report/report.h"
#include "vplan/text/brackets.h"
#include "vplan/trace/json_records.h"

namespace vplan {
namespace {

namespace json = llvm::json;
using Verdict = LoopReport::Verdict;

constexpr llvm::StringLiteral kProfileFormat = "vplan-profile";

// The schema. Each calls `field` with the key and the member of each field of a record. A field
// that is `kSparse` is left out while it is empty or 0.
constexpr bool kSparse = true;

void Fields(Is<SourcePlace> auto& r, auto field) {
  field("function", r.function);
  field("file", r.path);
  field("line", r.line);
  field("column", r.column);
}

void Fields(Is<TripShare> auto& r, auto field) {
  field("trips", r.trips);
  field("runs", r.runs);
}

void Fields(Is<Event> auto& r, auto field) {
  field("what", r.what);
  field("count", r.count);
}

void Fields(Is<Measurement> auto& r, auto field) {
  field("seconds", r.seconds);
  field("counted", r.counted);
  field("runs", r.runs, kSparse);
  field("iterations", r.iterations, kSparse);
  field("trips", r.trips, kSparse);
  field("failed-guards", r.failed_guards, kSparse);
  field("exits", r.exits, kSparse);
  field("side-exits", r.side_exits, kSparse);
}

void Fields(Is<LineEdit> auto& r, auto field) {
  field("line", r.line);
  field("text", r.text);
}

void Fields(Is<Fix> auto& r, auto field) {
  field("title", r.title);
  field("promise", r.promise);
  field("gain", r.gain);
  field("flags", r.flags, kSparse);
  field("edits", r.edits, kSparse);
  field("diff", r.diff, kSparse);
}

void Fields(Is<Finding> auto& r, auto field) {
  std::string name = r.Name();
  field("name", name);
  field("function", r.position.function);
  field("file", r.position.file);
  field("line", r.position.line);
  field("column", r.position.column);
  field("depth", r.position.depth);
  field("outer", r.position.outer);
  field("verdict", r.verdict);
  field("dispatch", r.version, kSparse);
  field("no_dispatch", r.why_no_version, kSparse);
  if (r.vectorized()) {
    unsigned lanes = r.candidate.vf.getKnownMinValue();
    bool scalable = r.candidate.vf.isScalable();
    field("vf", lanes);
    field("scalable", scalable);
    if constexpr (!std::is_const_v<std::remove_reference_t<decltype(r)>>)
      r.candidate.vf = llvm::ElementCount::get(lanes, scalable);
    field("uf", r.candidate.uf);
    field("peel", r.candidate.peel);
    field("rows", r.candidate.rows);
    field("channels", r.candidate.channels, kSparse);
    field("tail", r.candidate.tail);
    field("gain", r.gain);
    field("idioms", r.idioms);
    field("guards", r.guards);
    field("level-reason", r.level_reason, kSparse);
  } else {
    field("cause", r.cause);
    field("general-cause", r.general_cause);
    field("hint", r.cure);
    field("cure", r.advice, kSparse);
  }
  field("cycles", r.cycles, kSparse);
  field("scalar-cycles", r.scalar_cycles, kSparse);
  field("text", r.text, kSparse);
  field("places", r.position.places, kSparse);
  field("lead", r.position.lead, kSparse);
  field("last-line", r.position.last_line, kSparse);
  field("unit", r.unit, kSparse);
  field("id", r.id);
  field("fingerprint", r.fingerprint, kSparse);
  field("copies", r.copies);
  field("measured", r.measured, kSparse);
  field("fixes", r.fixes, kSparse);
  field("explanation", r.explanation, kSparse);
}

void Fields(Is<Workload::Elsewhere> auto& r, auto field) {
  field("function", r.function);
  field("seconds", r.seconds);
}

void Fields(Is<Workload> auto& r, auto field) {
  field("command", r.command);
  field("seconds", r.seconds);
  field("samples", r.samples);
  field("hertz", r.hertz);
  field("elsewhere", r.elsewhere);
  field("commands", r.commands, kSparse);
}

void Fields(Is<Report> auto& r, auto field) {
  field("workload", r.workload, kSparse);
  field("loops", r.loops);
  field("errors", r.errors);
}

struct Schema {
  using Names = llvm::SmallVector<llvm::StringRef>;

  static constexpr bool kAllSparse = false;
  static void Visit(auto& record, auto field) { Fields(record, field); }
  static Names NamesOf(Cure) { return {"none", "restrict", "reorder", "no-math-errno", "force"}; }
  static Names NamesOf(Verdict) { return NamesUpTo(Verdict::kFailed); }
  static Names NamesOf(Tail) { return NamesUpTo(Tail::kOverlap); }

  template <typename Enumeration>
  static Names NamesUpTo(Enumeration last) {
    Names names;
    for (int i = 0; i <= static_cast<int>(last); ++i)
      names.push_back(NameOf(static_cast<Enumeration>(i)));
    return names;
  }
};

absl::StatusOr<Report> Read(llvm::StringRef path, bool needs_profile) {
  const absl::StatusOr<std::string> contents = ReadFile(path);
  if (!contents.ok()) return contents.status();
  const llvm::StringRef text = WithoutByteOrderMark(*contents);
  const bool is_profile = text.take_front(256).contains(kProfileFormat);
  if (text.trim().empty()) return BadFile(path, "the file is empty");
  if (!LooksLikeReport(text) || (needs_profile && !is_profile) ||
      FindDeepNesting(text, Syntax::kJson)) {
    return BadFile(path, needs_profile
                             ? "this is not a VPlan profile, as 'vplan-opt --run' writes one"
                             : "this is not a report, as 'vplan-opt --format=json' writes one");
  }
  const std::string noun = is_profile ? "the profile" : "the report";
  llvm::Expected<json::Value> root = json::parse(text);
  if (!root)
    return BadFile(path, noun + " is cut short or damaged: " + llvm::toString(root.takeError()));
  const json::Object& object = *root->getAsObject();
  const int64_t version = object.getInteger("version").value_or(0);
  if (version > (is_profile ? kProfileVersion : kReportJsonVersion))
    return BadFile(path,
                   noun + " has version " + llvm::Twine(version) + ", and needs a newer VPlan");

  Report report;
  if (RecordReader<Schema> reader; !reader.Read(*root, report))
    return BadFile(path, noun + " is damaged: '" + reader.path() + "' has a wrong value");
  auto lacks_lead = [](const Finding& loop) {
    return loop.position.lead != 0 && loop.position.lead >= loop.position.places.size();
  };
  if (version < 1 || !object.getArray("loops") || (is_profile && !report.workload) ||
      llvm::any_of(report.loops, lacks_lead)) {
    return BadFile(path, noun + " is damaged: a part is missing");
  }
  const json::Object* totals = object.getObject("totals");
  report.files = std::max<int64_t>(totals ? totals->getInteger("files").value_or(1) : 1,
                                   static_cast<int64_t>(report.errors.size()));
  return report;
}

std::string Print(const Report& report, bool as_profile) {
  std::string text;
  llvm::raw_string_ostream stream(text);
  json::OStream out(stream, /*IndentSize=*/as_profile ? 0 : 2);
  out.object([&] {
    if (as_profile) out.attribute("format", kProfileFormat);
    out.attribute("version", as_profile ? kProfileVersion : kReportJsonVersion);
    out.attributeObject("totals", [&] {
      out.attribute("files", report.files);
      out.attribute("loops", CountLoops(report));
      if (const size_t versions = CountVersions(report)) out.attribute("versions", versions);
      for (const Verdict verdict : {Verdict::kVectorized, Verdict::kOtherLevel, Verdict::kDeclined})
        out.attribute(NameOf(verdict), CountOf(report, verdict));
    });
    out.attributeArray("causes", [&] {
      for (const auto& [cause, count] : CountCauses(report))
        out.value(json::Object{{"cause", JsonText(cause)}, {"loops", count}});
    });
    RecordWriter<Schema>(out).WriteFields(report);
  });
  return text + "\n";
}

}  // namespace

std::string PrintJson(const Report& report) { return Print(report, /*as_profile=*/false); }
std::string PrintProfile(const Report& report) { return Print(report, /*as_profile=*/true); }

bool LooksLikeReport(llvm::StringRef text) {
  const llvm::StringRef start = WithoutByteOrderMark(text).ltrim();
  // A tool such as jq may have put the keys in another order.
  return start.starts_with("{") && (start.take_front(256).contains(kProfileFormat) ||
                                    (start.contains("\"totals\"") && start.contains("\"causes\"")));
}

absl::StatusOr<Report> ReadReport(llvm::StringRef path) { return Read(path, false); }
absl::StatusOr<Report> ReadProfile(llvm::StringRef path) { return Read(path, true); }

}  // namespace vplan
