#include "vplan/trace/json.h"

#include <algorithm>
#include <cmath>

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/JSON.h"
#include "vplan/text/brackets.h"

namespace vplan::trace {
namespace {

namespace json = llvm::json;

constexpr llvm::StringLiteral kFormat = "vplan-trace";
constexpr llvm::StringLiteral kBlockKinds[] = {"basic", "loop", "replicate"};
constexpr unsigned kMaxBlockDepth = 64;

template <typename T, typename Record>
concept Is = std::is_same_v<std::remove_const_t<T>, Record>;

// The schema. Each calls `field` with the key and the member of each field of a
// record.
void Fields(Is<Place> auto& r, auto field) {
  field("line", r.line);
  field("column", r.column);
  field("ir", r.ir);
}

void Fields(Is<Recipe> auto& r, auto field) {
  field("id", r.id);
  field("from", r.from);
  field("opcode", r.opcode);
  field("text", r.text);
  Fields(r.place, field);
  field("defines", r.defines);
  field("uses", r.uses);
  field("masks", r.masks);
}

void Fields(Is<Block> auto& r, auto field) {
  field("kind", r.kind);
  field("name", r.name);
  field("heading", r.heading);
  field("depth", r.depth);
  field("remainder", r.remainder);
  Fields(r.place, field);
  field("predecessors", r.predecessors);
  field("successors", r.successors);
  field("labels", r.labels);
  field("recipes", r.recipes);
}

void Fields(Is<LiveIn> auto& r, auto field) {
  field("name", r.name);
  field("type", r.type);
}

void Fields(Is<Declarations> auto& r, auto field) {
  field("text", r.text);
  field("live_ins", r.live_ins);
}

void Fields(Is<Plan> auto& r, auto field) {
  field("declarations", r.declarations);
  field("blocks", r.blocks);
}

void Fields(Is<Step> auto& r, auto field) {
  field("pass", r.pass);
  field("plan", r.plan);
  field("error", r.error);
}

void Fields(Is<RecipeCost> auto& r, auto field) {
  field("recipe", r.recipe);
  field("cycles", r.cycles);
}

void Fields(Is<Cost> auto& r, auto field) {
  field("total", r.total);
  field("throughput", r.throughput);
  field("latency", r.latency);
  field("penalties", r.penalties);
  field("bulk", r.bulk);
  field("recipes", r.recipes);
}

void Fields(Is<Candidate> auto& r, auto field) {
  field("vf", r.vf);
  field("uf", r.uf);
  field("tail", r.tail);
  field("peel", r.peel);
  field("rows", r.rows);
  field("refusal", r.refusal);
  field("cost", r.cost);
}

void Fields(Is<Mention> auto& r, auto field) {
  field("recipe", r.recipe);
  Fields(r.place, field);
  field("text", r.text);
}

void Fields(Is<Dependence> auto& r, auto field) {
  field("source", r.source);
  field("sink", r.sink);
  field("distance", r.distance);
}

void Fields(Is<Measured> auto& r, auto field) {
  field("share", r.share);
  field("measured_cycles", r.cycles);
  field("facts", r.facts);
  field("fixes", r.fixes);
}

void Fields(Is<Loop> auto& r, auto field) {
  field("function", r.function);
  field("source", r.source);
  Fields(r.place, field);
  field("cpu", r.cpu);
  field("vectorized", r.vectorized);
  field("other_level", r.other_level);
  field("decision", r.decision);
  field("subjects", r.subjects);
  field("cure", r.cure);
  field("scalar", r.scalar);
  field("candidates", r.candidates);
  field("best", r.best);
  field("guards", r.guards);
  field("dependences", r.dependences);
  Fields(r.measured, field);
  field("inlined", r.inlined);
  field("steps", r.steps);
  field("plans", r.plans);
  field("declarations", r.declarations);
  field("blocks", r.blocks);
  field("recipes", r.recipes);
}

void Fields(Is<Listing> auto& r, auto field) {
  field("text", r.text);
  field("lines", r.lines);
  field("columns", r.columns);
}

void Fields(Is<Function> auto& r, auto field) {
  field("name", r.name);
  field("input", r.input);
  field("output", r.output);
  field("symbol", r.symbol);
  field("assembly", r.assembly);
  field("clang_assembly", r.clang_assembly);
}

void Fields(Is<Source> auto& r, auto field) {
  field("path", r.path);
  field("text", r.text);
}

void Fields(Is<PassSummary> auto& r, auto field) {
  field("name", r.name);
  field("summary", r.summary);
  field("required", r.required);
}

void Fields(Is<Trace> auto& r, auto field) {
  field("input", r.input);
  field("passes", r.passes);
  field("sources", r.sources);
  field("functions", r.functions);
  field("loops", r.loops);
}

class Writer {
 public:
  explicit Writer(llvm::raw_ostream& out) : out_(out) {}

  void WriteTrace(const Trace& trace) {
    out_.objectBegin();
    out_.attribute("format", kFormat);
    out_.attribute("version", kTraceVersion);
    WriteFields(trace);
    out_.objectEnd();
  }

 private:
  void WriteFields(const auto& record) {
    Fields(record, [&](llvm::StringRef key, const auto& value) {
      if (IsAbsent(value)) return;
      out_.attributeBegin(key);
      Write(value);
      out_.attributeEnd();
    });
  }

  template <typename T>
  static bool IsAbsent(const T& value) {
    if constexpr (requires { value.empty(); }) return value.empty();
    if constexpr (requires { !value; }) return !value;
    return false;
  }

  void Write(bool value) { out_.value(value); }
  void Write(unsigned value) { out_.value(value); }
  void Write(std::optional<unsigned> value) { out_.value(*value); }
  void Write(Block::Kind kind) { out_.value(kBlockKinds[static_cast<size_t>(kind)]); }
  void Write(double value) {
    out_.rawValueBegin() << llvm::format("%.6g", std::isfinite(value) ? value : 1e30);
    out_.rawValueEnd();
  }
  void Write(const std::string& text) {
    out_.value(json::isUTF8(text) ? text : json::fixUTF8(text));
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

  json::OStream out_;
};

// Each `Read` says whether the value has the right type.
class Reader {
 public:
  // The keys that lead to the bad value.
  const std::string& path() const { return path_; }

  bool Read(const json::Value& in, auto& record) {
    const json::Object* object = in.getAsObject();
    bool ok = object != nullptr;
    Fields(record, [&](llvm::StringRef key, auto& member) {
      const json::Value* value = ok ? object->get(key) : nullptr;
      if (!value || Read(*value, member)) return;
      ok = false;
      path_ = key.str() + (path_.empty() ? "" : ".") + path_;
    });
    return ok;
  }

 private:
  static bool Take(auto value, auto& out) {
    if (value) out = *value;
    return value.has_value();
  }

  bool Read(const json::Value& in, bool& out) { return Take(in.getAsBoolean(), out); }
  bool Read(const json::Value& in, std::string& out) { return Take(in.getAsString(), out); }
  bool Read(const json::Value& in, double& out) {
    return Take(in.getAsNumber(), out) && std::isfinite(out);
  }
  bool Read(const json::Value& in, unsigned& out) {
    return Take(in.getAsInteger(), out) && in.getAsInteger() == int64_t{out};
  }
  bool Read(const json::Value& in, std::optional<unsigned>& out) { return Read(in, out.emplace()); }
  bool Read(const json::Value& in, Block::Kind& out) {
    const auto* kind = llvm::find(kBlockKinds, in.getAsString().value_or(""));
    out = static_cast<Block::Kind>(kind - kBlockKinds);
    return kind != std::end(kBlockKinds);
  }
  template <typename T>
  bool Read(const json::Value& in, std::vector<T>& out) {
    const json::Array* items = in.getAsArray();
    return items && llvm::all_of(*items, [&](const json::Value& item) {
             return Read(item, out.emplace_back());
           });
  }

  std::string path_;
};

bool IsConsistent(const Loop& loop, const Plan& plan) {
  unsigned deepest = 0;
  for (unsigned index : plan.blocks) {
    if (index >= loop.blocks.size() || loop.blocks[index].depth > deepest) return false;
    const Block& block = loop.blocks[index];
    deepest = std::min(block.depth + (block.kind != Block::Kind::kBasic), kMaxBlockDepth);
  }
  return plan.declarations < loop.declarations.size();
}

bool IsConsistent(const Trace& trace, const Loop& loop) {
  auto has_recipes = [&](const Block& block) {
    return llvm::all_of(block.recipes, [&](unsigned index) { return index < loop.recipes.size(); });
  };
  return loop.function < trace.functions.size() && loop.source < trace.sources.size() &&
         (!loop.best || *loop.best < loop.candidates.size()) &&
         llvm::all_of(
             loop.steps, [&](const Step& step) { return step.plan < loop.plans.size(); }) &&
         llvm::all_of(
             loop.plans, [&](const Plan& plan) { return IsConsistent(loop, plan); }) &&
         llvm::all_of(loop.blocks, has_recipes);
}

}  // namespace

std::string WriteJson(const Trace& trace) {
  std::string text;
  llvm::raw_string_ostream out(text);
  Writer(out).WriteTrace(trace);
  return text + "\n";
}

absl::StatusOr<Trace> ReadJson(llvm::StringRef text, llvm::StringRef file_name) {
  auto error = [&](const llvm::Twine& problem) {
    return absl::InvalidArgumentError((file_name + ": " + problem).str());
  };
  if (text.size() > kMaxTraceBytes) {
    return error("a trace may have at most " + llvm::Twine(kMaxTraceBytes >> 20) + " MiB");
  }
  text.consume_front("\xEF\xBB\xBF");
  if (text.trim().empty()) return error("the file is empty");
  if (!text.ltrim().starts_with("{") || FindDeepNesting(text, Syntax::kJson)) {
    return error("not a VPlan trace");
  }
  llvm::Expected<json::Value> root = json::parse(text);
  if (!root) {
    const std::string detail = llvm::toString(root.takeError());
    if (!text.take_front(256).contains(kFormat)) return error("not a VPlan trace");
    return error("the trace is cut short or damaged: " + detail);
  }
  const json::Object& object = *root->getAsObject();
  const int64_t version = object.getInteger("version").value_or(0);
  if (object.getString("format") != kFormat || version < 1) return error("not a VPlan trace");
  if (version > kTraceVersion) {
    return error("the trace has format version " + llvm::Twine(version) +
                 ", and needs a newer VPlan: this one reads up to version " +
                 llvm::Twine(kTraceVersion));
  }

  Trace trace;
  if (Reader reader; !reader.Read(*root, trace)) {
    return error("the trace is damaged: '" + reader.path() + "' has the wrong type");
  }
  for (auto [index, loop] : llvm::enumerate(trace.loops)) {
    if (!IsConsistent(trace, loop)) {
      return error("the trace is damaged: loop " + llvm::Twine(index) +
                   " refers to a missing part");
    }
  }
  return trace;
}

}  // namespace vplan::trace
