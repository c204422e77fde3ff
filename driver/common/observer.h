// Watches the vectorizer. Nothing that a call is given outlives that call.

#ifndef DRIVER_COMMON_OBSERVER_H_
#define DRIVER_COMMON_OBSERVER_H_

#include <memory>

#include "driver/common/loop_report.h"
#include "passes/pipeline.h"

namespace llvm {
class Function;
class Instruction;
class Loop;
}  // namespace llvm

namespace vplan {

struct Decision;

namespace trace {
struct Nest;
}  // namespace trace

// Follows one loop. Its methods are called in the order below. All loops of a
// function are planned before the first is decided, and decided before the
// first is emitted.
class LoopObserver {
 public:
  virtual ~LoopObserver() = default;

  // A loop that is not imported goes straight to `Decided`. `target` lives
  // until `Planned` returns.
  virtual void Imported(const VPlan& plan, const Target& target) {}
  // For each step from there to the best plan, or to the refusal.
  virtual void AfterPass(const Pass& pass, const VPlan& plan, const PassResult& result) {}
  // The candidates and their costs. Another level of the nest may still win.
  virtual void Planned(const Decision& decision) {}
  // `plan` is null unless the loop is vectorized, and `refusal` is null if it
  // is.
  virtual void Decided(const LoopReport& report, const VPlan* plan, const Refusal* refusal) {}
  // The function with all its vector code. Not called for a plan from a file.
  virtual void Emitted(const llvm::Function& function) {}

  // Just before `Decided`, if several shapes were priced for the loop's nest.
  virtual void Shaped(const trace::Nest& nest) {}
};

class Observer {
 public:
  virtual ~Observer() = default;

  // Inner loops begin before the loops around them. `loop` is null for a plan
  // from a file. The result may be null.
  virtual std::unique_ptr<LoopObserver> BeginLoop(const LoopPosition& position,
                                                  const llvm::Loop* loop) {
    return nullptr;
  }
  // The same for a block. Those of a function are planned and emitted one by one, before its loops.
  virtual std::unique_ptr<LoopObserver> BeginBlock(const LoopPosition& position,
                                                   const llvm::Instruction& first) {
    return BeginLoop(position, nullptr);
  }
  // Once per loop, in the order of the source.
  virtual void Report(const LoopReport& report) {}
};

class ReportCollector final : public Observer {
 public:
  void Report(const LoopReport& report) override { reports.push_back(report); }

  std::vector<LoopReport> reports;
};

}  // namespace vplan

#endif  // DRIVER_COMMON_OBSERVER_H_
