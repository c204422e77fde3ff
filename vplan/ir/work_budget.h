#ifndef VPLAN_IR_WORK_BUDGET_H_
#define VPLAN_IR_WORK_BUDGET_H_

#include <cstdint>

namespace vplan {

// Bounds the planning of one loop. A step is one visit to a recipe or a block, or one new recipe.
// Steps are counted, not seconds, so that a busy machine gives the same code as an idle one.
class WorkBudget {
 public:
  static constexpr unsigned kDefaultSteps = 100'000'000;

  explicit WorkBudget(uint64_t steps = kDefaultSteps) : limit_(steps) {}

  void Spend(uint64_t steps) { spent_ += steps; }
  bool exhausted() const { return spent_ > limit_; }
  uint64_t limit() const { return limit_; }

 private:
  uint64_t limit_;
  uint64_t spent_ = 0;
};

}  // namespace vplan

#endif  // VPLAN_IR_WORK_BUDGET_H_
