#include "driver/report/comparison.h"

#include <deque>
#include <map>

#include "driver/report/ranking.h"
#include "driver/report/sort_by.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"

namespace vplan {
namespace {

using Verdict = LoopReport::Verdict;
using Loops = std::vector<const Finding*>;

std::string FileOf(const Finding& loop) {
  return llvm::sys::path::filename(loop.position.file).str();
}

// Inlining takes the scopes from a function's name.
std::string OwnerOf(const Finding& loop) {
  const std::string name = loop.Name();
  const llvm::StringRef stem = llvm::StringRef(name).split('<').first;
  return FileOf(loop) + " " + loop.version + " " +
         (stem.contains("::") ? stem.rsplit("::").second : stem).str();
}

std::string With(const std::string& part, const std::string& rest) {
  return part.empty() ? "" : rest + "\n" + part;
}

// The ways to know a loop again, the surest first. An empty key matches nothing.
constexpr std::string (*kKeys[])(const Finding&) = {
    // One line may have copies with several verdicts.
    [](const Finding& loop) {
      return With(loop.fingerprint, OwnerOf(loop) + loop.text + (loop.vectorized() ? "+" : "-"));
    },
    [](const Finding& loop) { return With(loop.fingerprint, OwnerOf(loop) + loop.text); },
    [](const Finding& loop) { return With(loop.text, OwnerOf(loop)); },
    // Its function has another name or file.
    [](const Finding& loop) { return With(loop.fingerprint, loop.text); },
    [](const Finding& loop) { return OwnerOf(loop) + (loop.position.outer ? " outer" : ""); },
    [](const Finding& loop) {
      return loop.position.line
                 ? FileOf(loop) + std::to_string(loop.position.line) + loop.position.function
                 : "";
    },
};

Loops InSourceOrder(const Report& report) {
  Loops loops;
  for (const Finding& loop : report.loops) loops.push_back(&loop);
  SortBy(loops, [](const Finding* loop) {
    return std::tuple(loop->position.file, loop->position.line, loop->position.column);
  });
  return loops;
}

// For each loop of `after`, the one that it was. `before` keeps those that are gone.
std::map<const Finding*, const Finding*> Match(Loops& before, const Loops& after) {
  std::map<const Finding*, const Finding*> was;
  for (const auto key_of : kKeys) {
    std::map<std::string, std::deque<const Finding**>> waiting;
    for (const Finding*& loop : before) waiting[key_of(*loop)].push_back(&loop);
    waiting.erase("");
    for (const Finding* loop : after) {
      const auto found = waiting.find(key_of(*loop));
      if (was.contains(loop) || found == waiting.end() || found->second.empty()) continue;
      was[loop] = std::exchange(*found->second.front(), nullptr);
      found->second.pop_front();
    }
    std::erase(before, nullptr);
  }
  return was;
}

// An outer loop that gives way to its inner loops loses nothing, whatever becomes of those.
bool RunsAsVectors(const Finding& loop) {
  return loop.vectorized() || (loop.verdict == Verdict::kOtherLevel && !loop.position.outer);
}

bool Differs(const Finding& a, const Finding& b) {
  constexpr double kNoise = 1.1;
  if (a.vectorized() != b.vectorized()) return true;
  return a.vectorized() &&
         (a.candidate.vf != b.candidate.vf || a.candidate.uf != b.candidate.uf ||
          a.candidate.tail != b.candidate.tail || a.guards.size() != b.guards.size() ||
          a.gain > kNoise * b.gain || b.gain > kNoise * a.gain);
}

std::string Heading(const char* kind, const Report& report, const Finding& loop) {
  const double share = report.ShareOf(loop);
  return llvm::formatv("{0}: {1}: {2}{3}\n", ShortPath(loop.position.Describe()), kind,
                       DescribeOwner(loop),
                       share > 0 ? llvm::formatv(", {0:F1}% of the time", 100 * share).str() : "");
}

}  // namespace

Comparison Compare(const Report& before, const Report& after) {
  enum Kind : uint8_t { kLost, kGained, kChanged, kNew, kGone, kKinds };
  constexpr const char* kNames[] = {"lost", "gained", "changed", "new", "gone"};
  std::string sections[kKinds];
  size_t counts[kKinds] = {};
  size_t same = 0;
  auto add = [&](Kind kind, const Finding* old, const Finding* now) {
    ++counts[kind];
    sections[kind] +=
        now ? Heading(kNames[kind], after, *now) : Heading(kNames[kind], before, *old);
    if (old) sections[kind] += "  was: " + old->Describe() + "\n";
    if (now) sections[kind] += "  now: " + now->Describe() + "\n";
  };

  Loops gone = InSourceOrder(before);
  const auto was = Match(gone, InSourceOrder(after));
  for (const Finding& loop : after.loops) {
    const Finding* old = was.contains(&loop) ? was.at(&loop) : nullptr;
    if (!old) {
      add(kNew, nullptr, &loop);
    } else if (RunsAsVectors(*old) && !RunsAsVectors(loop) &&
               loop.verdict != Verdict::kOtherLevel) {
      add(kLost, old, &loop);
    } else if (RunsAsVectors(loop) && !RunsAsVectors(*old) &&
               old->verdict != Verdict::kOtherLevel) {
      add(kGained, old, &loop);
    } else if (Differs(*old, loop)) {
      add(kChanged, old, &loop);
    } else {
      ++same;
    }
  }
  for (const Finding* loop : gone) add(kGone, loop, nullptr);

  Comparison comparison = {.lost = counts[kLost]};
  std::string totals;
  for (const auto [name, section, count] : llvm::zip(kNames, sections, counts)) {
    comparison.text += section;
    totals += llvm::formatv("{0} {1}, ", count, name);
  }
  comparison.text += totals + std::to_string(same) + " the same\n";
  return comparison;
}

}  // namespace vplan
