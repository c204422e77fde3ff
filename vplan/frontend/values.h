#ifndef VPLAN_FRONTEND_VALUES_H_
#define VPLAN_FRONTEND_VALUES_H_

#include "llvm/ADT/DenseMap.h"
#include "vplan/ir/builder.h"

namespace llvm {
class BasicBlock;
class DataLayout;
class GEPOperator;
class Instruction;
class Value;
}  // namespace llvm

namespace vplan {

// The plan's value for each value of the IR.
class ValueMap {
 public:
  ValueMap(VPlan& plan, const llvm::DataLayout& layout) : plan_(plan), layout_(layout) {}

  VPlan& plan() const { return plan_; }

  // A value that has not been set comes from outside the nest. It becomes a live-in, or `existing`
  // recipes in the entry block that show how it derives from other live-ins.
  VPValue* Get(const llvm::Value* value) { return Get(value, 0); }
  void Set(const llvm::Value* value, VPValue* to) { values_[value] = to; }

  VPExternalDef* LiveInFor(const llvm::Value* value);
  // How many iterations the loop with this header has completed when the plan starts.
  VPValue* IterationOf(const llvm::BasicBlock* header, const char* name = "%outer.iteration");
  VPValue* FirstIteration(const llvm::BasicBlock* header) {
    return IterationOf(header, "%first.iteration");
  }

  // Copies an arithmetic instruction, a cast, a compare, a select or a `getelementptr`.
  VPValue* Copy(const llvm::Instruction& instruction, VPBuilder& builder);

 private:
  VPValue* Get(const llvm::Value* value, unsigned depth);
  VPValue* Derive(const llvm::Value* value, unsigned depth);
  VPValue* CopyGep(const llvm::GEPOperator& gep, VPBuilder& builder);
  VPValue* CopyLogical(const llvm::Instruction& instruction, VPBuilder& builder);

  VPlan& plan_;
  const llvm::DataLayout& layout_;
  llvm::DenseMap<const llvm::Value*, VPValue*> values_;
};

Flags FlagsOf(const llvm::Instruction& instruction);

}  // namespace vplan

#endif  // VPLAN_FRONTEND_VALUES_H_
