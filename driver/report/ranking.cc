#include "driver/report/ranking.h"

#include <set>

#include "driver/report/sort_by.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"

namespace vplan {
namespace {

using llvm::formatv;

constexpr size_t kMostRanked = 12;
constexpr double kLeastRankedShare = 0.005;
constexpr size_t kMostElsewhere = 5;
// With fewer, a share of a tenth may be off by a quarter of itself.
constexpr uint64_t kEnoughSamples = 150;

std::string Percent(double share) { return formatv("{0:F1}%", 100 * share); }

std::string Percent(uint64_t part, uint64_t all) {
  return Percent(
      std::min(1.0, static_cast<double>(part) / std::max(1.0, static_cast<double>(all))));
}

// "480", "3.2k" or "17M".
std::string Amount(uint64_t count) {
  auto rest = static_cast<double>(count);
  if (count < 10'000) return std::to_string(count);
  llvm::StringRef units = "kMGTPE";
  for (rest /= 1000; rest >= 999.5; rest /= 1000) units = units.drop_front();
  return formatv(rest < 10 ? "{0:F1}{1}" : "{0:F0}{1}", rest, units.front());
}

std::string DescribeRuns(const Measurement& measured) {
  constexpr size_t kMostCounts = 4;
  const std::string runs = Amount(measured.runs) + (measured.runs == 1 ? " run" : " runs");
  if (measured.trips.size() == 1)
    return runs + " of " + Amount(measured.trips.front().trips) + " iterations";
  std::vector<TripShare> shares = measured.trips;
  SortBy(shares, [](TripShare share) { return ~share.runs; });
  std::vector<std::string> usual;
  for (const auto [trips, count] : llvm::ArrayRef(shares).take_front(kMostCounts)) {
    if (usual.empty() || count >= measured.runs / 20)
      usual.push_back(Amount(trips) + " in " + Percent(count, measured.runs));
  }
  return formatv("{0} of {1:F1} iterations on average: {2}", runs,
                 static_cast<double>(measured.iterations) / static_cast<double>(measured.runs),
                 llvm::join(usual, ", "));
}

std::string Indent(llvm::StringRef text, size_t spaces) {
  std::string result;
  for (const llvm::StringRef line : llvm::split(text.rtrim('\n'), '\n'))
    result += std::string(spaces, ' ') + line.str() + "\n";
  return text.empty() ? "" : result;
}

std::string PrintRanked(const Report& report, size_t index) {
  constexpr size_t kMargin = 12;
  const Finding& loop = report.loops[index];
  const LoopPosition& position = loop.position;
  std::vector<std::string> lines;
  if (!loop.text.empty()) lines.push_back("| " + loop.text);
  // Of its guards, only those that fail matter here.
  LoopReport verdict = loop;
  verdict.guards.clear();
  lines.push_back(verdict.Describe());
  if (position.lead + 1 < position.places.size()) {
    std::vector<std::string> calls;
    for (const SourcePlace& place : llvm::drop_begin(position.places, position.lead + 1)) {
      calls.push_back(formatv("{0} ({1}:{2})", place.function,
                              llvm::sys::path::filename(place.path), place.line));
    }
    lines.push_back("inlined into " + llvm::join(calls, ", then "));
  }
  llvm::append_range(lines, DescribeMeasurement(report, loop));
  if (const std::string outlook = DescribeOutlook(report, loop);
      !outlook.empty() && loop.fixes.empty())
    lines.push_back(outlook);
  return formatv("{0,2} {1,7}  {2} {3}\n", index + 1, Percent(report.ShareOf(loop)),
                 ShortPath(position.Describe()), DescribeOwner(loop))
             .str() +
         Indent(llvm::join(lines, "\n"), kMargin) + Indent(PrintFixes(report, loop), kMargin - 2) +
         Indent(loop.explanation, kMargin) + "\n";
}

}  // namespace

double ProgramGain(double share, double gain) {
  return 1 / std::max(1 - share + share / gain, 0.001);
}

std::string ShortPath(llvm::StringRef path) {
  llvm::SmallString<128> here;
  if (!llvm::sys::fs::current_path(here)) path.consume_front((here + "/").str());
  return path.str();
}

std::string DescribeOwner(const Finding& loop) {
  return "in " + loop.Name() + (loop.copies > 1 ? formatv(", {0} copies", loop.copies).str() : "");
}

std::vector<std::string> DescribeMeasurement(const Report& report, const Finding& loop) {
  if (!loop.measured || !loop.measured->counted) return {};
  const Measurement& measured = *loop.measured;
  // A reshaped nest has time, but no runs.
  if (measured.runs == 0 && measured.seconds > 0) return {};
  if (measured.runs == 0) return {"it did not run, or hardly"};
  std::vector<std::string> facts = {DescribeRuns(measured)};
  // An outer loop's time leaves out its inner loops, unless they are part of its plan.
  if (const double cycles = report.CyclesOf(loop);
      cycles > 0 && (loop.vectorized() || !loop.position.outer)) {
    facts.push_back(formatv("{0:F2} cycles an iteration", cycles));
    if (loop.cycles > 0) facts.back() += formatv(", against {0:F2} predicted", loop.cycles);
  }
  for (const auto& [what, count] : measured.failed_guards) {
    if (count > 0)
      facts.push_back("a guard fails in " + Percent(count, measured.runs) +
                      " of the runs: " + what);
  }
  for (const auto& [what, count] : measured.side_exits) {
    if (count > 0)
      facts.push_back(what + " is taken in " + Percent(count, measured.iterations) +
                      " of the iterations");
  }
  std::vector<std::string> exits;
  for (const auto& [what, count] : measured.exits) {
    if (count > measured.runs / 1000)
      exits.push_back(Percent(count, measured.runs) + " by " + what);
  }
  if (exits.size() > 1) facts.push_back("runs end: " + llvm::join(exits, ", "));
  return facts;
}

std::string DescribeOutlook(const Report& report, const Finding& loop) {
  const double share = report.ShareOf(loop);
  if (share < kLeastFixedShare || loop.verdict == LoopReport::Verdict::kOtherLevel) return "";
  if (!loop.fixes.empty())
    return formatv("a fix makes the program {0:F2}x as fast",
                   ProgramGain(share, loop.fixes.front().gain));
  if (loop.vectorized())
    return formatv("as scalar code it would make the program {0:F2}x as slow",
                   1 - share + share * loop.gain);
  return formatv("no fix is known; at twice its speed the program would be {0:F2}x as fast",
                 ProgramGain(share, 2));
}

std::string DescribeFix(const Report& report, const Finding& loop, const Fix& fix) {
  const double share = report.ShareOf(loop);
  return fix.title + " (estimated gain: the loop " + DescribeGain(fix.gain) +
         (share > 0 ? formatv(", the program {0:F2}x)", ProgramGain(share, fix.gain)).str() : ")");
}

std::string PrintFixes(const Report& report, const Finding& loop) {
  std::string text;
  for (const Fix& fix : loop.fixes) {
    text += (text.empty() ? "  Fix: " : "  Or: ") + DescribeFix(report, loop, fix) + "\n";
    text += "    You promise that " + fix.promise + ".\n" + Indent(fix.diff, 4);
  }
  return text;
}

std::string PrintRanking(const Report& report, bool all) {
  const Workload& workload = *report.workload;
  double in_loops = 0;
  double saved = 0;
  for (const Finding& loop : report.loops) {
    in_loops += report.ShareOf(loop);
    if (!loop.fixes.empty()) saved += report.ShareOf(loop) * (1 - 1 / loop.fixes.front().gain);
  }
  std::string text =
      formatv("'{0}' took {1:F2} s of CPU time, {2} of it in these loops ({3} samples).\n",
              workload.command, workload.seconds, Percent(in_loops), workload.samples);
  if (workload.samples < kEnoughSamples)
    text += "That is too short to rank them well: let it run for a second or more.\n";
  text += "\n";
  for (size_t i = 0; i < report.loops.size(); ++i) {
    if (!all && (i == kMostRanked || report.ShareOf(report.loops[i]) < kLeastRankedShare)) break;
    text += PrintRanked(report, i);
  }
  std::vector<std::string> elsewhere;
  for (const auto& [function, seconds] :
       llvm::ArrayRef(workload.elsewhere).take_front(kMostElsewhere)) {
    if (seconds > kLeastRankedShare * workload.seconds)
      elsewhere.push_back(function + " " + Percent(seconds / workload.seconds));
  }
  if (!elsewhere.empty()) text += "Outside loops: " + llvm::join(elsewhere, ", ") + ".\n";
  if (saved > 0) {
    text += formatv("With the first fix of each loop, the program should be {0:F2}x as fast.\n",
                    1 / std::max(1 - saved, 0.001));
  }
  return text;
}

std::string PrintPatch(const Report& report) {
  constexpr unsigned kReach = 2;  // The lines of context in a diff.
  std::set<std::pair<std::string, unsigned>> taken;
  std::string text;
  for (const Finding& loop : report.loops) {
    const auto fix = llvm::find_if(loop.fixes, [](const Fix& each) { return !each.diff.empty(); });
    if (fix == loop.fixes.end() || loop.position.places.empty()) continue;
    const std::string& path = loop.position.places.front().path;
    if (llvm::any_of(fix->edits,
                     [&](const LineEdit& edit) { return taken.contains({path, edit.line}); }))
      continue;
    for (const LineEdit& edit : fix->edits) {
      for (unsigned i = 0; i <= 2 * kReach; ++i) taken.insert({path, edit.line + i - kReach});
    }
    text += DescribeFix(report, loop, *fix) + "\nYou promise that " + fix->promise + ".\n" +
            fix->diff + "\n";
  }
  return text;
}

}  // namespace vplan
