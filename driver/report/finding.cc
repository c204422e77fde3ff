#include "driver/report/finding.h"

#include <map>
#include <set>

#include "driver/common/function_names.h"
#include "driver/common/loop_position.h"
#include "driver/common/refusal_text.h"
#include "driver/report/sort_by.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/FormatVariadic.h"

namespace vplan {
namespace {

void Add(llvm::ArrayRef<Event> events, std::vector<Event>& sums) {
  for (const Event& event : events) {
    const auto found = std::ranges::find(sums, event.what, &Event::what);
    if (found == sums.end()) {
      sums.push_back(event);
    } else {
      found->count += event.count;
    }
  }
}

void Add(const Measurement& part, Measurement& sum) {
  sum.seconds += part.seconds;
  sum.counted |= part.counted;
  sum.runs += part.runs;
  sum.iterations += part.iterations;
  std::map<uint64_t, uint64_t> runs;
  for (const TripShare& share : llvm::concat<const TripShare>(part.trips, sum.trips))
    runs[share.trips] += share.runs;
  sum.trips.clear();
  for (const auto [trips, count] : runs) sum.trips.push_back({trips, count});
  Add(part.failed_guards, sum.failed_guards);
  Add(part.exits, sum.exits);
  Add(part.side_exits, sum.side_exits);
}

std::string KeyOfCopies(const Finding& loop) {
  const LoopPosition& position = loop.position;
  return llvm::formatv("{0} {1} {2} {3} {4} {5}", position.Describe(), position.DescribeInlining(),
                       position.outer, loop.version, static_cast<int>(loop.verdict),
                       loop.vectorized() ? DescribeLanes(loop.candidate.vf) : loop.general_cause);
}

}  // namespace

Finding Finding::Of(LoopReport report, SourceFiles& sources) {
  constexpr size_t kLongestText = 200;
  Finding finding = {std::move(report)};
  const LoopPosition& position = finding.position;
  finding.id = IdOf(position, sources);
  if (position.places.empty()) return finding;
  finding.fingerprint = FingerprintOf(position, sources);
  finding.text = sources.Line(position.places[position.lead].path, position.line)
                     .trim()
                     .take_front(kLongestText);
  // A block may span several calls, so its positions are in the file of its function.
  const std::string& path =
      (position.block ? position.places.back() : position.places.front()).path;
  for (std::string& guard : finding.guards) guard = QuoteAccesses(guard, path, sources);
  return finding;
}

std::string Finding::Name() const {
  const bool is_inlined = position.lead + 1 < position.places.size();
  return is_inlined ? position.places[position.lead].function : SourceName(position.function);
}

double Report::CyclesOf(const Finding& loop) const {
  constexpr double kFewestSamples = 3;
  if (!workload || !loop.measured || loop.measured->iterations == 0 ||
      ShareOf(loop) * static_cast<double>(workload->samples) < kFewestSamples) {
    return 0;
  }
  return loop.seconds() * workload->hertz / static_cast<double>(loop.measured->iterations);
}

void Rank(Report& report) {
  auto coldness = [](const Finding& loop) { return -loop.seconds(); };
  SortBy(report.loops, coldness);
  std::vector<Finding> merged;
  llvm::StringMap<size_t> indices;
  for (Finding& loop : report.loops) {
    const auto [entry, is_new] = indices.try_emplace(KeyOfCopies(loop), merged.size());
    if (is_new || loop.position.line == 0) {
      merged.push_back(std::move(loop));
      continue;
    }
    Finding& first = merged[entry->second];
    first.copies += loop.copies;
    if (first.fixes.empty()) first.fixes = std::move(loop.fixes);
    if (loop.measured)
      Add(*loop.measured, first.measured ? *first.measured : first.measured.emplace());
  }
  SortBy(merged, coldness);
  report.loops = std::move(merged);
}

std::vector<std::string> AddMeasurements(const Report& profile, Report& report) {
  llvm::StringMap<const Finding*> recorded;
  for (const Finding& loop : profile.loops) recorded[loop.id] = &loop;
  std::set<std::string> unknown;
  for (const Finding& loop : report.loops) {
    if (!recorded.contains(loop.id)) unknown.insert(loop.position.file);
  }
  // The copies of a nest share an id. The time goes to the one that is as recorded, or else to any.
  for (const bool exactly : {true, false}) {
    for (Finding& loop : report.loops) {
      const Finding* known = recorded.lookup(loop.id);
      if (!known || (exactly && loop.Describe() != known->Describe())) continue;
      loop.measured = known->measured;
      if (exactly) loop.fixes = known->fixes;
      recorded.erase(loop.id);
    }
  }
  report.workload = profile.workload;
  return {unknown.begin(), unknown.end()};
}

}  // namespace vplan
