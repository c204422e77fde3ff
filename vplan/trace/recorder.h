#ifndef VPLAN_TRACE_RECORDER_H_
#define VPLAN_TRACE_RECORDER_H_

#include <functional>
#include <map>
#include <string>

#include "vplan/ir/plan.h"
#include "vplan/trace/trace.h"

namespace vplan::trace {

// Adds steps to a loop. What an earlier step has is not stored again.
class StepRecorder {
 public:
  using Locate = std::function<Place(const Origin&)>;

  // `loop` has no steps yet, and outlives the recorder. By default places have
  // no line of IR.
  explicit StepRecorder(Loop& loop, Locate locate = nullptr);

  // `plan` need not be valid.
  void Record(std::string pass, const VPlan& plan);

 private:
  Loop& loop_;
  Locate locate_;
  std::map<Recipe, unsigned> recipes_;
  std::map<Block, unsigned> blocks_;
  std::map<Declarations, unsigned> declarations_;
  std::map<Plan, unsigned> plans_;
};

}  // namespace vplan::trace

#endif  // VPLAN_TRACE_RECORDER_H_
