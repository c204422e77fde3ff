// What became of the recipes of a loop from one step to another.

#ifndef VPLAN_TRACE_HISTORY_H_
#define VPLAN_TRACE_HISTORY_H_

#include <functional>
#include <string>
#include <unordered_map>
#include <vector>

#include "vplan/trace/trace.h"

namespace vplan::trace {

enum class Change : uint8_t { kNone, kAdded, kRemoved, kMoved, kChanged };

struct Row {
  const Recipe* recipe;
  Change change = Change::kNone;
  const Recipe* before = nullptr;  // If it changed: as it was, or the recipe that it replaced.
};

struct BlockRows {
  const Block* block;
  std::vector<Row> rows;
};

// Whether two places are the same as far as both are known. Column 0 stands for
// the whole line.
bool Matches(const Place& a, const Place& b);

// The loop must outlive it and its results.
class History {
 public:
  explicit History(const Loop& loop);

  // The plan at `step`, marked against that at `base`. What was removed stands
  // where it stood.
  std::vector<BlockRows> Diff(size_t base, size_t step) const;

  // The recipe at `step` that best stands for the one with this id in any step,
  // or null: itself, what was made from it, or what it was made from. The remainder loop counts
  // only if it is asked for, and then comes first.
  const Recipe* Follow(unsigned id, size_t step, bool in_remainder = false) const;
  // The recipe at `step` that best stands for a place, or null.
  const Recipe* Find(const Place& place, size_t step) const;

  // `cost` by the ids of the recipes at `step`. One that is not made yet is charged to the recipe
  // that it comes from, as the parts of a vector are to the whole.
  std::unordered_map<unsigned, double> CyclesAt(size_t step, const Cost& cost) const;

  // Calls `visit` with each line of a plan's text, without its end, and its row
  // if it has one.
  void ForEachLine(size_t step, const std::vector<BlockRows>& blocks,
                   const std::function<void(const std::string&, const Row*)>& visit) const;
  // The plan at `step` as a file that the parser reads.
  std::string PlanText(size_t step) const;

 private:
  // `id`, the id that it was made from, and so on.
  std::vector<unsigned> Ancestry(unsigned id) const;

  const Loop& loop_;
  std::unordered_map<unsigned, const Recipe*> first_versions_;
};

}  // namespace vplan::trace

#endif  // VPLAN_TRACE_HISTORY_H_
