#include "driver/report/html.h"

#include "driver/common/loop_position.h"
#include "driver/report/ranking.h"
#include "driver/report/report.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "vplan/trace/json_records.h"

namespace vplan {
namespace {

using llvm::formatv;
using Verdict = LoopReport::Verdict;

constexpr unsigned kMostLines = 40;
constexpr size_t kOpenLoops = 3;

constexpr char kHead[] = R"(<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>VPlan report</title>
<style>
:root { color-scheme: light dark; --good: light-dark(#13692f, #6fdc8c); --bad: light-dark(#b3261e, #ff9a91);
  --faint: light-dark(#59636e, #a0a9b3); --line: light-dark(#d5dae0, #3a414a); --fill: light-dark(#f5f7f9, #1d2228); }
body { font: 15px/1.45 system-ui, sans-serif; max-width: 76rem; margin: 1.5rem auto; padding: 0 1rem; }
h1 { font-size: 1.4rem; margin: 0; } h2 { font-size: 1.1rem; } h3 { font-size: 1rem; margin: 1rem 0 0; }
p, ul { margin: .4rem 0; overflow-wrap: anywhere; }
input { font: inherit; padding: .3rem .5rem; width: min(28rem, 90%); margin: .6rem 0; }
summary, .head { display: grid; grid-template-columns: 8rem minmax(0, 3fr) minmax(0, 2fr) 8rem 7rem; gap: .8rem; padding: .35rem .5rem; }
.unmeasured summary, .unmeasured .head { grid-template-columns: minmax(0, 3fr) minmax(0, 2fr) 8rem 7rem; }
.unmeasured .time { display: none; }
summary { cursor: pointer; } summary:hover, details[open] > summary { background: var(--fill); }
summary span { overflow-wrap: anywhere; }
.head button { all: unset; cursor: pointer; font-weight: 600; } .head button:focus-visible { outline: 2px solid; }
.head [aria-pressed=true]::after { content: " \25BE"; }
details { border-top: 1px solid var(--line); } details > div { padding: .2rem .5rem 1rem 2rem; }
summary .time { background: linear-gradient(90deg, #e8833a66 var(--share), transparent 0); font-variant-numeric: tabular-nums; }
.vectorized { color: var(--good); } .declined, .failed { color: var(--bad); } .other-level, small { color: var(--faint); }
pre { font: 13px/1.4 ui-monospace, monospace; background: var(--fill); padding: .5rem; margin: .4rem 0; overflow-x: auto; tab-size: 4; }
pre i { font-style: normal; color: var(--faint); user-select: none; }
mark { background: #e8833a44; color: inherit; } ins { color: var(--good); text-decoration: none; } del { color: var(--bad); text-decoration: none; }
@media (max-width: 45rem) { summary, .head, .unmeasured summary, .unmeasured .head { grid-template-columns: 1fr 1fr; } details > div { padding-left: .5rem; } }
</style>
<h1>VPlan report</h1>
)";

constexpr char kScript[] = R"(<script>
const list = document.getElementById("loops"), loops = [...list.children];
document.getElementById("filter").oninput = event => {
  const wanted = event.target.value.toLowerCase();
  for (const loop of loops) loop.hidden = !loop.textContent.toLowerCase().includes(wanted);
};
const buttons = [...document.querySelectorAll(".head button")];
buttons.forEach((button, column) => button.onclick = () => {
  for (const other of buttons) other.ariaPressed = other === button;
  const cell = loop => loop.firstElementChild.children[column];
  const order = new Intl.Collator("en", {numeric: true});
  list.append(...loops.toSorted((a, b) => "value" in cell(a).dataset
      ? cell(b).dataset.value - cell(a).dataset.value : order.compare(cell(a).textContent, cell(b).textContent)));
});
</script>
</html>
)";

std::string Escape(llvm::StringRef text) {
  std::string escaped;
  llvm::raw_string_ostream stream(escaped);
  llvm::printHTMLEscaped(JsonText(text), stream);
  return escaped;
}

std::string Tag(llvm::StringRef name, llvm::StringRef text) {
  return formatv("<{0}>{1}</{0}>", name, Escape(text));
}

std::string Excerpt(const Finding& loop, SourceFiles& sources) {
  const LoopPosition& position = loop.position;
  // A stored report may be older than the file.
  if (loop.fingerprint.empty() || FingerprintOf(position, sources) != loop.fingerprint)
    return loop.text.empty() ? "" : Tag("pre", loop.text);
  const unsigned last = position.lead == 0 ? position.last_line : position.line;
  std::string text;
  for (unsigned line = position.line; line <= last && line < position.line + kMostLines; ++line) {
    const llvm::StringRef code = sources.Line(position.places[position.lead].path, line);
    const bool is_blamed = llvm::StringRef(loop.cause).contains(formatv("({0}:", line).str());
    text += formatv("<i>{0,5}  </i>{1}\n", line, is_blamed ? Tag("mark", code) : Escape(code));
  }
  return "<pre>" + text + (last >= position.line + kMostLines ? "<i>  ...</i>" : "") + "</pre>";
}

std::string Diff(llvm::StringRef diff) {
  std::string text;
  for (const llvm::StringRef line : llvm::split(diff.rtrim('\n'), '\n')) {
    text += Tag(line.starts_with("+")   ? "ins"
                : line.starts_with("-") ? "del"
                                        : "span",
                line.rtrim('\r')) +
            "\n";
  }
  return diff.empty() ? "" : "<pre>" + text + "</pre>";
}

std::string Summary(const Report& report, const Finding& loop) {
  const double share = report.ShareOf(loop);
  const double loop_gain = loop.fixes.empty() ? 0 : loop.fixes.front().gain;
  const double gain = report.workload && loop_gain > 0 ? ProgramGain(share, loop_gain) : loop_gain;
  const std::string verdict = loop.vectorized() ? "vector, " + DescribeGain(loop.gain)
                              : loop.verdict == Verdict::kOtherLevel ? "other level"
                                                                     : "scalar";
  return formatv(
      R"(<summary><span class="time" data-value="{0:F5}" style="--share: {1:F1}%">{1:F1}%</span>)"
      R"({2}{3}<span class="{4}">{5}</span><span data-value="{6:F3}">{7}</span></summary>)",
      share, 100 * share, Tag("span", ShortPath(loop.position.Describe())),
      Tag("span", loop.Name()), NameOf(loop.verdict), verdict, gain,
      gain > 0 ? formatv("{0:F2}x", gain).str() : "");
}

std::string Details(const Report& report, const Finding& loop, SourceFiles& sources) {
  std::string text = Tag("p", loop.Describe()) + Excerpt(loop, sources);
  std::vector<std::string> facts = DescribeMeasurement(report, loop);
  const LoopPosition& position = loop.position;
  for (size_t i = position.lead + 1; i < position.places.size(); ++i) {
    const SourcePlace& place = position.places[i];
    facts.push_back(
        formatv("inlined into {0} ({1}:{2})", place.function, ShortPath(place.path), place.line));
  }
  if (loop.copies > 1) facts.push_back(formatv("the program has {0} copies of it", loop.copies));
  if (loop.fixes.empty()) facts.insert(facts.end(), {DescribeOutlook(report, loop), loop.advice});
  text += "<ul>";
  for (const std::string& fact : facts) text += fact.empty() ? "" : Tag("li", fact);
  text += "</ul>";
  for (const Fix& fix : loop.fixes) {
    text += Tag("h3", "Fix: " + DescribeFix(report, loop, fix)) +
            Tag("p", "You promise that " + fix.promise + ".") + Diff(fix.diff);
  }
  return loop.explanation.empty() ? text : text + Tag("pre", loop.explanation);
}

}  // namespace

std::string PrintHtml(const Report& report) {
  std::string page = kHead;
  if (const std::optional<Workload>& workload = report.workload) {
    page += formatv("<p>{0} took {1:F2} s of CPU time ({2} samples).</p>\n",
                    Tag("code", workload->command), workload->seconds, workload->samples);
  }
  const std::string totals = PrintTotals(report);
  page += Tag("p", llvm::StringRef(totals).split('\n').first);
  page += formatv(R"(
<input id="filter" type="search" placeholder="Filter by file, function, cause or code" aria-label="Filter">
<main class="{0}"><div class="head"><button class="time" aria-pressed="true">Time</button><button>Loop</button><button>Function</button><button>Verdict</button><button title="For {1}, estimated">Gain of a fix</button></div>
<div id="loops">
)",
                  report.workload ? "" : "unmeasured",
                  report.workload ? "the whole program" : "the loop");
  SourceFiles sources;
  for (const auto [index, loop] : llvm::enumerate(report.loops)) {
    const bool open = index < kOpenLoops && loop.seconds() > 0;
    page += (open ? "<details open>" : "<details>") + Summary(report, loop) + "<div>" +
            Details(report, loop, sources) + "</div></details>\n";
  }
  page += "</div></main>\n";
  if (report.workload && !report.workload->elsewhere.empty() && report.workload->seconds > 0) {
    page += "<h2>Outside loops</h2><ul>";
    for (const auto& [function, seconds] : report.workload->elsewhere)
      page += Tag("li",
                  formatv("{0:F1}% {1}", 100 * seconds / report.workload->seconds, function).str());
    page += "</ul>\n";
  }
  if (!report.errors.empty())
    page += "<h2>Files that are left out</h2>" + Tag("pre", llvm::join(report.errors, "\n"));
  return page + kScript;
}

}  // namespace vplan
