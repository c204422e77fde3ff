#ifndef VPLAN_FRONTEND_CALLS_H_
#define VPLAN_FRONTEND_CALLS_H_

#include "llvm/ADT/DenseMap.h"
#include "vplan/frontend/values.h"

namespace llvm {
class CallInst;
class ExtractValueInst;
class Function;
class TargetLibraryInfo;
}  // namespace llvm

namespace vplan {

// Imports calls, and lists the vector variants of their callees in the plan.
class CallImporter {
 public:
  CallImporter(ValueMap& values, const llvm::TargetLibraryInfo& library, bool declare_simd)
      : values_(values), library_(library), declare_simd_(declare_simd) {}

  VPValue* Import(const llvm::CallInst& call, VPBuilder& builder);
  // The result or the overflow bit of an `llvm.*.with.overflow` call.
  VPValue* ImportChecked(const llvm::ExtractValueInst& part, VPBuilder& builder);

 private:
  // Returns whether there is any.
  bool AddVariants(const llvm::CallInst& call);

  ValueMap& values_;
  const llvm::TargetLibraryInfo& library_;
  bool declare_simd_;
  llvm::DenseMap<const llvm::Function*, bool> has_variants_;
};

}  // namespace vplan

#endif  // VPLAN_FRONTEND_CALLS_H_
