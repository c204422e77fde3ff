#include "vplan/trace/json.h"

#include <algorithm>

#include "llvm/ADT/STLExtras.h"
#include "vplan/text/brackets.h"
#include "vplan/trace/json_records.h"

namespace vplan::trace {
namespace {

namespace json = llvm::json;

constexpr llvm::StringLiteral kFormat = "vplan-trace";
constexpr llvm::StringLiteral kBlockKinds[] = {"basic", "loop", "replicate"};
constexpr unsigned kMaxBlockDepth = 64;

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
  field("channels", r.channels);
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

void Fields(Is<Shape> auto& r, auto field) {
  field("name", r.name);
  field("text", r.text);
  field("gain", r.gain);
  field("error", r.error);
}

void Fields(Is<Nest> auto& r, auto field) {
  field("shapes", r.shapes);
  field("chosen", r.chosen);
  field("guard", r.guard);
  field("checked", r.checked);
  field("replaces_loop", r.replaces_loop);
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
  field("nest", r.nest);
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
  const bool writes = std::is_const_v<std::remove_reference_t<decltype(r)>>;
  if (writes && r.assembly.text.empty() && r.clang_assembly.text.empty()) return;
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

struct Schema {
  static constexpr bool kAllSparse = true;
  static void Visit(auto& record, auto field) { Fields(record, field); }
  static llvm::ArrayRef<llvm::StringLiteral> NamesOf(Block::Kind) { return kBlockKinds; }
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
         (loop.nest.empty() || loop.nest.chosen < loop.nest.shapes.size()) &&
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
  json::OStream stream(out);
  stream.object([&] {
    stream.attribute("format", kFormat);
    stream.attribute("version", kTraceVersion);
    RecordWriter<Schema>(stream).WriteFields(trace);
  });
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
  if (RecordReader<Schema> reader; !reader.Read(*root, trace)) {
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
