// Runs the plans of a trace in the interpreter. Nothing here needs Qt, or the UI thread.

#ifndef INSPECTOR_REPLAY_H_
#define INSPECTOR_REPLAY_H_

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "vplan/trace/trace.h"

namespace vplan::inspector {

// What a recipe computed or stored, as text.
struct LaneRow {
  const trace::Recipe* recipe;
  std::string value;  // Its name, if the recipe defines several.
  bool is_mask = false;
  std::vector<std::string> lanes;  // One for a scalar. Empty for a lane that is masked off.
};

// One iteration of a loop, or the code between loops.
struct Frame {
  std::string title;
  bool in_vector_loop = false;
  std::vector<LaneRow> rows;
};

struct Replay {
  // The value of each live-in; for a pointer, the first elements that it points to.
  std::vector<std::pair<std::string, std::string>> inputs;
  std::vector<Frame> frames;
  std::string ending;
};

// Runs a step on a sample of about `trips` iterations; with 0, enough for two vector iterations and
// a tail. `typed` replaces inputs, in the form in which `Replay::inputs` has them.
absl::StatusOr<Replay> ReplayStep(const trace::Loop& loop, size_t step, unsigned trips,
                                  const std::map<std::string, std::string>& typed);

struct CheckResult {
  std::optional<size_t> bad_step;
  std::string text;
};

// Checks each step against the first.
CheckResult CheckSteps(const trace::Loop& loop, const std::function<bool()>& cancelled);

// The plan of a step for Graphviz.
absl::StatusOr<std::string> StepAsDot(const trace::Loop& loop, size_t step);

}  // namespace vplan::inspector

#endif  // INSPECTOR_REPLAY_H_
