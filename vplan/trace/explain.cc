#include "vplan/trace/explain.h"

#include <algorithm>
#include <map>
#include <set>

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

namespace vplan::trace {
namespace {

using llvm::formatv;

constexpr size_t kMaxExpensive = 5;
constexpr size_t kMaxDependences = 12;

// The line of `place` without its indentation, cut short if it is long.
std::string SourceLine(const Source& source, const Place& place) {
  constexpr size_t kLongest = 70;
  if (place.line == 0) return "";
  llvm::StringRef rest = source.text;
  for (unsigned line = 1; line < place.line && !rest.empty(); ++line)
    rest = rest.split('\n').second;
  const llvm::StringRef text = rest.split('\n').first.trim();
  if (text.size() <= kLongest) return text.str();
  size_t end = kLongest;
  while (end > 0 && (text[end] & 0xC0) == 0x80) --end;
  return text.take_front(end).str() + "...";
}

// LLVM's intrinsics, in the words of someone who writes C. The others keep their last word.
constexpr std::pair<llvm::StringRef, llvm::StringRef> kIntrinsicWords[] = {
    {"fmuladd", "multiply-add"},
    {"min", "minimum"},
    {"max", "maximum"},
    {"add.sat", "saturating add"},
    {"sub.sat", "saturating subtract"},
    {"fsh", "rotate"},
    {"ctpop", "count of bits"},
    {"ctlz", "count of leading zeros"},
    {"cttz", "count of trailing zeros"},
    {"bswap", "byte swap"},
    {"overflow", "test for overflow"},
    {".sat", "saturating conversion"}};

std::string WordsFor(llvm::StringRef intrinsic) {
  for (const auto& [part, words] : kIntrinsicWords) {
    if (intrinsic.contains(part)) return words.str();
  }
  return intrinsic.rsplit('.').second.str();
}

// "fdiv", "multiply-add" or "load, lane by lane,".
std::string OperationOf(const Recipe& recipe) {
  const llvm::StringRef text = recipe.text;
  const size_t name = recipe.opcode == "intrinsic" ? text.find(" llvm.") : llvm::StringRef::npos;
  const std::string operation = name == llvm::StringRef::npos
                                    ? recipe.opcode
                                    : WordsFor(text.substr(name + 1).split(' ').first);
  return operation + (text.starts_with("REPLICATE") ? ", lane by lane," : "");
}

// Copies of one operation of the source, as unrolling makes them, count as one.
std::vector<Mention> MostExpensive(const Source& source, const Loop& loop, const Cost& cost) {
  std::map<unsigned, const Recipe*> by_id;
  for (const Recipe& recipe : loop.recipes) by_id[recipe.id] = &recipe;
  std::map<std::pair<Place, std::string>, RecipeCost> sums;
  double all = 0;
  for (const RecipeCost& item : cost.recipes) {
    all += item.cycles;
    const auto found = by_id.find(item.recipe);
    if (found == by_id.end() || item.cycles <= 0) continue;
    const Recipe& recipe = *found->second;
    RecipeCost& sum = sums[{recipe.place, OperationOf(recipe)}];
    sum = {sum.recipe ? sum.recipe : item.recipe, sum.cycles + item.cycles};
  }
  std::vector<std::pair<std::pair<Place, std::string>, RecipeCost>> ranked(sums.begin(),
                                                                           sums.end());
  llvm::sort(ranked, [](const auto& a, const auto& b) {
    return std::tie(b.second.cycles, a.first) < std::tie(a.second.cycles, b.first);
  });

  std::vector<Mention> items;
  for (const auto& [key, sum] : llvm::ArrayRef(ranked).take_front(kMaxExpensive)) {
    if (sum.cycles < all / 100) break;
    const auto& [place, what] = key;
    std::string text = formatv("{0:F0}%: {1}", 100 * sum.cycles / all, what);
    if (place.line != 0) text += formatv(" at {0}:{1}", place.line, place.column);
    if (text.ends_with(",")) text.pop_back();
    if (const std::string line = SourceLine(source, place); !line.empty()) text += " in: " + line;
    items.push_back({sum.recipe, place, text});
  }
  return items;
}

// Those within one iteration never hinder vectorization.
std::vector<Reason> CarriedDependences(const Loop& loop) {
  std::vector<Reason> items;
  std::set<std::string> seen;
  for (const auto& [source, sink, distance] : loop.dependences) {
    if (distance == 0U) continue;
    const std::string text = distance
                                 ? formatv("{0} reaches {1} after {2} iteration{3}", source.text,
                                           sink.text, *distance, distance == 1U ? "" : "s")
                                       .str()
                                 : source.text + " and " + sink.text + " may touch the same memory";
    // Several recipes may come from one expression.
    if (seen.insert(text).second)
      items.push_back({{source.recipe, source.place, text}, sink.recipe});
  }
  if (const size_t count = items.size(); count > kMaxDependences + 1) {
    items.resize(kMaxDependences);
    items.push_back({{.text = formatv("and {0} more", count - kMaxDependences)}});
  }
  return items;
}

std::string CandidateTable(const Loop& loop) {
  constexpr char kRow[] = "  {0} {1,-44} {2,8:F2} {3,7:F2}x {4,11:F2} {5,8:F2} {6,10:F2}\n";
  auto row = [&](bool chosen, const std::string& name, const Cost& cost, double gain) {
    return formatv(kRow, chosen ? '*' : ' ', name, cost.total, gain, cost.throughput, cost.latency,
                   cost.penalties)
        .str();
  };
  std::string out = formatv("  {0,-46} {1,8} {2,8} {3,11} {4,8} {5,10}\n",
                            "Cycles per source iteration (* chosen)", "total", "gain", "throughput",
                            "latency", "penalties");
  out += row(!loop.vectorized, "scalar", loop.scalar, 1);
  for (auto [index, candidate] : llvm::enumerate(loop.candidates)) {
    out += candidate.refusal.empty()
               ? row(loop.vectorized && loop.best == index, NameOf(candidate), candidate.cost,
                     loop.GainOf(candidate))
               : formatv("    {0,-44} {1}\n", NameOf(candidate), candidate.refusal).str();
  }
  const std::string why = WhyChosen(loop);
  return why.empty() ? out : out + "  " + why + "\n";
}

std::string ShapeTable(const Nest& nest) {
  std::string out = formatv("  {0,-61} {1,8}\n", "Shapes of the nest (* chosen)", "gain");
  for (const auto [index, shape] : llvm::enumerate(nest.shapes)) {
    out += formatv("  {0} {1,-59} {2,7:F2}x\n", index == nest.chosen ? '*' : ' ', shape.name,
                   shape.gain);
  }
  if (nest.checked && !nest.Broken()) out += "  The checker has run each, and they agree.\n";
  if (nest.chosen == 0) return out;
  if (!nest.guard.empty()) out += "  The chosen shape runs only if these hold\n";
  for (const std::string& test : nest.guard) out += "    " + test + "\n";
  out += "  The chosen shape\n";
  for (llvm::StringRef line :
       llvm::split(llvm::StringRef(nest.shapes[nest.chosen].text).rtrim(), '\n'))
    out += "    " + line.str() + "\n";
  return out;
}

}  // namespace

std::string PositionOf(const Trace& trace, const Loop& loop) {
  const std::string& path = trace.sources[loop.source].path;
  const std::string& file = path.empty() ? trace.input : path;
  if (loop.place.line == 0) return file;
  return formatv("{0}:{1}:{2}", file, loop.place.line, loop.place.column);
}

std::string Verdict(const Loop& loop) {
  return (loop.vectorized ? "Vectorized: " : "Not vectorized: ") + loop.decision;
}

std::string NameOf(const Candidate& candidate) {
  return formatv("VF {0}, UF {1}, {2}{3}{4}{5}", candidate.vf, candidate.uf,
                 candidate.peel ? "peeled, " : "", candidate.rows ? "short rows, " : "",
                 candidate.channels ? "3 or 4 channels, " : "", candidate.tail);
}

std::string WhyChosen(const Loop& loop) {
  if (!loop.vectorized || !loop.best) return "";
  const Candidate& chosen = loop.candidates[*loop.best];
  const Candidate* rival = &chosen;
  for (const Candidate& candidate : loop.candidates) {
    if (candidate.refusal.empty() && candidate.cost.total < rival->cost.total) rival = &candidate;
  }
  if (rival->cost.total > 0.995 * chosen.cost.total) return "";
  const char* reason =
      chosen.peel && !rival->peel
          ? "it is not aligned, which slows long runs more than the model sees"
      : rival->cost.score() >= chosen.cost.score() ? "its code is larger, which outweighs that"
      : rival->cost.score() > 0.96 * chosen.cost.score()
          ? "that is within the model's error, so the plan that came first stays"
      : rival->uf != chosen.uf || rival->vf != chosen.vf
          ? "VF and UF are chosen before the tail, by the main loop's speed on long runs"
          : "a pragma or an option asks for this tail";
  return formatv("{0} has a total {1:F1}% lower, but {2}.", NameOf(*rival),
                 100 * (1 - rival->cost.total / chosen.cost.total), reason);
}

std::vector<Section> Reasons(const Trace& trace, const Loop& loop) {
  std::vector<Section> sections;
  auto add = [&](std::string title, const std::vector<Mention>& mentions) {
    if (!mentions.empty()) sections.push_back({std::move(title)});
    for (const Mention& mention : mentions) sections.back().items.push_back({mention});
  };
  for (const Step& step : loop.steps) {
    if (!step.error.empty())
      add("The pass '" + step.pass + "' broke the plan", {{.text = step.error}});
  }
  auto add_texts = [&](std::string title, const std::vector<std::string>& texts) {
    std::vector<Mention> mentions;
    for (const std::string& text : texts) mentions.push_back({.text = text});
    add(std::move(title), mentions);
  };
  if (const Shape* shape = loop.nest.Broken())
    add_texts("The shape '" + shape->name + "' of the nest is wrong", {shape->error});
  add_texts("Measured", loop.measured.facts);
  add("At fault", loop.subjects);
  add_texts("Fixes, confirmed by compiling", loop.measured.fixes);
  if (!loop.cure.empty() && loop.measured.fixes.empty())
    add("Cure, confirmed by planning again", {{.text = loop.cure}});
  add("Guards: the vector loop runs only if they hold", loop.guards);
  if (loop.best) {
    add(loop.vectorized ? "Most expensive in the vector loop"
                        : "Most expensive in the best candidate",
        MostExpensive(trace.sources[loop.source], loop, loop.candidates[*loop.best].cost));
  }
  if (std::vector<Reason> items = CarriedDependences(loop); !items.empty()) {
    sections.push_back({loop.vectorized
                            ? "Dependences between iterations, which the vector loop keeps in order"
                            : "Dependences between iterations",
                        std::move(items)});
  }
  return sections;
}

std::string ExplainLoop(const Trace& trace, const Loop& loop) {
  std::string out;
  for (const auto& [title, items] : Reasons(trace, loop)) {
    out += "  " + title + "\n";
    for (const auto& [item, sink] : items) {
      for (llvm::StringRef line : llvm::split(llvm::StringRef(item.text).rtrim(), '\n')) {
        out += "    " + line.str() + "\n";
      }
    }
  }
  return loop.candidates.empty() ? out : out + CandidateTable(loop);
}

std::string Explain(const Trace& trace) {
  std::string out;
  std::set<std::pair<unsigned, std::string>> nests;
  for (const Loop& loop : trace.loops) {
    if (!out.empty()) out += "\n";
    out += formatv("{0}: in {1}\n  {2}\n", PositionOf(trace, loop),
                   trace.functions[loop.function].name, Verdict(loop));
    out += ExplainLoop(trace, loop);
    // All loops of a nest have its shapes.
    const Shape* source = loop.nest.empty() ? nullptr : &loop.nest.shapes.front();
    if (source && nests.emplace(loop.function, source->text).second) out += ShapeTable(loop.nest);
  }
  return out;
}

}  // namespace vplan::trace
