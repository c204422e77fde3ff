#ifndef VPLAN_FRONTEND_SCEV_EXPANDER_H_
#define VPLAN_FRONTEND_SCEV_EXPANDER_H_

#include "llvm/ADT/DenseMap.h"
#include "vplan/frontend/analyses.h"
#include "vplan/frontend/values.h"

namespace llvm {
class Loop;
class SCEV;
class SCEVAddRecExpr;
class SCEVNAryExpr;
class SCEVPredicate;
}  // namespace llvm

namespace vplan {

// Computes scalar-evolution expressions in the plan's entry block, with recipes that cannot trap.
// Pointers become integers. A method returns null for what cannot be computed before the nest.
class ScevExpander {
 public:
  // With `freeze`, no result is poison.
  ScevExpander(const llvm::Loop& nest, const Analyses& analyses, ValueMap& values, bool freeze);

  VPValue* Expand(const llvm::SCEV* expression);
  // Whether `predicate` holds while `loop` takes its back edge `count` times.
  VPValue* Check(const llvm::SCEVPredicate* predicate, const llvm::Loop& loop, VPValue* count);

 private:
  VPValue* Compute(const llvm::SCEV* expression);
  VPValue* Leaf(const llvm::Value* value);
  VPValue* Sum(const llvm::SCEVNAryExpr& sum);
  VPValue* Combine(const llvm::SCEVNAryExpr& expression, Combiner combiner);
  VPValue* Divide(VPValue* dividend, VPValue* divisor);
  VPValue* Recurrence(const llvm::SCEVAddRecExpr& recurrence);
  VPValue* AfterLoop(const llvm::SCEV* expression, const llvm::Loop* loop);
  VPValue* FromPhis(const llvm::SCEV* expression, const llvm::Loop& loop, llvm::BasicBlock& block);
  VPValue* StaysInRange(const llvm::SCEVAddRecExpr& recurrence, VPValue* count, bool is_signed);

  const llvm::Loop& nest_;
  const Analyses& analyses_;
  ValueMap& values_;
  bool freeze_;
  VPBuilder builder_;
  llvm::DenseMap<const llvm::SCEV*, VPValue*> expanded_;
};

}  // namespace vplan

#endif  // VPLAN_FRONTEND_SCEV_EXPANDER_H_
