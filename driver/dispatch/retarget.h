// Moves code to a richer processor without changing what it computes.

#ifndef DRIVER_DISPATCH_RETARGET_H_
#define DRIVER_DISPATCH_RETARGET_H_

#include <optional>

#include "llvm/IR/Function.h"
#include "llvm/IR/PassManager.h"
#include "vplan/ir/refusal.h"

namespace vplan {

// Whether the function's processor has all of `features`, by name or by implication.
bool HasFeatures(const llvm::Function& function, llvm::StringRef features);

// Whether all processors of an architecture pass a value of this type in the same registers.
bool IsPassedAlike(const llvm::Type* type);

// Why a copy of `block` could not run in another function, for another processor.
std::optional<Refusal> WhyImmovable(const llvm::BasicBlock& block);

// Why it could give other floating-point results there, even after `Retarget`.
std::optional<Refusal> WhyInexact(const llvm::BasicBlock& block);

// Adds `features`, such as "avx,avx2", to a function. If that gives it fused multiply-add, its
// products stay rounded unless it `may_fuse`; `FenceProducts` must then run before the backend.
void Retarget(llvm::Function& function, llvm::StringRef features, bool may_fuse = false);

// Under -ffp-contract=fast the backend fuses each product that it can see, whatever the IR says.
// This hides those of a retargeted function. It hides them from vectorizers too, so it runs last.
struct FenceProducts : llvm::PassInfoMixin<FenceProducts> {
  static llvm::PreservedAnalyses run(llvm::Function& function, llvm::FunctionAnalysisManager&);
  static llvm::StringRef name() { return "vplan-fence-products"; }
  static bool isRequired() { return true; }
};

// Gives `function` an entry of its own in the debug information, if `source` has one. Returns the
// place in it at which code from `line` of `source` counts as inlined, or null.
llvm::DILocation* AddDebugEntry(llvm::Function& function, const llvm::Function& source,
                                unsigned line);

// Gives `function` the attributes of `source` that say how to compile it, and not what it does.
void InheritAttributes(llvm::Function& function, const llvm::Function& source);

}  // namespace vplan

#endif  // DRIVER_DISPATCH_RETARGET_H_
