#include "driver/report/report_json.h"

#include <cmath>

#include "driver/common/errors.h"
#include "driver/common/files.h"
#include "driver/common/options.h"
#include "driver/report/json_text.h"
#include "driver/report/report.h"
#include "llvm/Support/Format.h"
#include "vplan/text/brackets.h"

namespace vplan {
namespace {

namespace json = llvm::json;
using Verdict = LoopReport::Verdict;

constexpr llvm::StringLiteral kProfileFormat = "vplan-profile";
constexpr Verdict kVerdicts[] = {Verdict::kVectorized, Verdict::kOtherLevel, Verdict::kDeclined,
                                 Verdict::kFailed};
constexpr Tail kTails[] = {Tail::kScalar, Tail::kEpilogue, Tail::kFold, Tail::kFoldedEpilogue,
                           Tail::kOverlap};
constexpr const char* kHints[] = {"", "restrict", "reorder", "no-math-errno", "force"};

template <typename T, typename Record>
concept Is = std::is_same_v<std::remove_const_t<T>, Record>;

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
    field("tail", r.candidate.tail);
    field("gain", r.gain);
    field("idioms", r.idioms);
    field("guards", r.guards);
    field("level-reason", r.level_reason, kSparse);
  } else {
    field("cause", r.cause);
    field("general-cause", r.general_cause);
    field("hint", r.cure, kSparse);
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

class Writer {
 public:
  explicit Writer(json::OStream& out) : out_(out) {}

  void WriteFields(const auto& record) {
    Fields(record, [&]<typename T>(llvm::StringRef key, const T& value, bool sparse = false) {
      if constexpr (requires { value.empty(); }) {
        if (sparse && value.empty()) return;
      } else if (sparse && !static_cast<bool>(value)) {
        return;
      }
      out_.attributeBegin(key);
      Write(value);
      out_.attributeEnd();
    });
  }

 private:
  void Write(bool value) { out_.value(value); }
  void Write(unsigned value) { out_.value(value); }
  void Write(uint64_t value) { out_.value(value); }
  void Write(Verdict verdict) { out_.value(NameOf(verdict)); }
  void Write(Tail tail) { out_.value(NameOf(tail)); }
  void Write(Cure cure) { out_.value(kHints[static_cast<size_t>(cure)]); }
  void Write(const std::string& text) { out_.value(JsonText(text)); }
  void Write(double value) {
    if (!std::isfinite(value)) return out_.value(nullptr);
    out_.rawValueBegin() << llvm::format("%.6g", value);
    out_.rawValueEnd();
  }
  template <typename T>
  void Write(const std::optional<T>& value) {
    Write(*value);
  }
  template <typename T>
  void Write(const std::vector<T>& items) {
    out_.array([&] {
      for (const T& item : items) Write(item);
    });
  }
  void Write(const auto& record) {
    out_.object([&] { WriteFields(record); });
  }

  json::OStream& out_;
};

// Each `Read` says whether the value has the right type.
class Reader {
 public:
  const std::string& bad_key() const { return bad_key_; }

  bool Read(const json::Value& in, auto& record) {
    const json::Object* object = in.getAsObject();
    bool ok = object != nullptr;
    Fields(record, [&](llvm::StringRef key, auto& member, bool = false) {
      const json::Value* value = ok ? object->get(key) : nullptr;
      if (!value || value->getAsNull() || Read(*value, member)) return;
      ok = false;
      if (bad_key_.empty()) bad_key_ = key;
    });
    return ok;
  }

 private:
  static bool Take(auto value, auto& out) {
    if (value) out = *value;
    return value.has_value();
  }
  template <typename T>
  static bool TakeNamed(const json::Value& in, llvm::ArrayRef<T> all, T& out) {
    const T* found = llvm::find_if(all, [&](T each) { return in.getAsString() == NameOf(each); });
    return Take(found == all.end() ? std::nullopt : std::optional(*found), out);
  }

  bool Read(const json::Value& in, bool& out) { return Take(in.getAsBoolean(), out); }
  bool Read(const json::Value& in, std::string& out) { return Take(in.getAsString(), out); }
  bool Read(const json::Value& in, uint64_t& out) { return Take(in.getAsUINT64(), out); }
  bool Read(const json::Value& in, unsigned& out) {
    return Take(in.getAsUINT64(), out) && in.getAsUINT64() == uint64_t{out};
  }
  bool Read(const json::Value& in, double& out) {
    return Take(in.getAsNumber(), out) && std::isfinite(out) && out >= 0;
  }
  bool Read(const json::Value& in, Verdict& out) { return TakeNamed<Verdict>(in, kVerdicts, out); }
  bool Read(const json::Value& in, Tail& out) { return TakeNamed<Tail>(in, kTails, out); }
  bool Read(const json::Value& in, Cure& out) {
    const auto* found = llvm::find(kHints, in.getAsString().value_or(""));
    out = found == std::end(kHints) ? Cure::kNone : static_cast<Cure>(found - kHints);
    return true;
  }
  template <typename T>
  bool Read(const json::Value& in, std::optional<T>& out) {
    return Read(in, out.emplace());
  }
  template <typename T>
  bool Read(const json::Value& in, std::vector<T>& out) {
    const json::Array* items = in.getAsArray();
    return items && llvm::all_of(*items, [&](const json::Value& item) {
             return Read(item, out.emplace_back());
           });
  }

  std::string bad_key_;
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
  if (Reader reader; !reader.Read(*root, report))
    return BadFile(path, noun + " is damaged: '" + reader.bad_key() + "' has a wrong value");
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
      for (const Verdict verdict : llvm::ArrayRef(kVerdicts).drop_back())
        out.attribute(NameOf(verdict), CountOf(report, verdict));
    });
    out.attributeArray("causes", [&] {
      for (const auto& [cause, count] : CountCauses(report))
        out.value(json::Object{{"cause", JsonText(cause)}, {"loops", count}});
    });
    Writer(out).WriteFields(report);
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
