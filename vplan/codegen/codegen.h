// The backend: turns any valid plan, in any phase, into LLVM IR.

#ifndef VPLAN_CODEGEN_CODEGEN_H_
#define VPLAN_CODEGEN_CODEGEN_H_

#include <functional>

#include "vplan/frontend/source_block.h"
#include "vplan/frontend/source_loop.h"
#include "vplan/ir/plan.h"

namespace llvm {
class Function;
class Module;
class Value;
}  // namespace llvm

namespace vplan {

struct EmitOptions {
  // Use no intrinsic of the target, so that the IR compiles for any CPU of the architecture.
  bool portable = false;
  // Count what the loop does, and print that when the program ends. Only `EmitInPlace` can.
  bool count = false;
  // `EmitInPlace` calls it with each guard, and the value that tells whether it holds.
  std::function<void(const VPRecipe& guard, llvm::Value* holds)> on_guard;
};

// Replaces the loop from which `plan`, or the plan that it was cloned from, was imported.
//
// It neither needs nor updates an analysis. So the plans of several loops of a function may all be
// made first and then emitted, provided that none of these loops holds another. The source's
// instructions may be deleted, and with them what the plan's origins point to.
void EmitInPlace(const VPlan& plan, const SourceLoop& source, const EmitOptions& options = {});

// The same for a block. Its source stays in place of the plan's scalar copy, if a guard can lead
// there. Other plans of the function do not survive this.
void EmitInPlace(const VPlan& plan, const SourceBlock& source, const EmitOptions& options = {});

// Adds a function that runs `plan`, which needs no IR behind it:
//
//   i32 @name(inputs..., ptr %live_outs)
//
// It takes VPlan::Inputs() in order, callees and globals as pointers, and returns the number of the
// exit. It stores live-out i at byte kLiveOutBytes * i of %live_outs, which is aligned to 8 bytes.
// A module with no triple gets the plan's.
inline constexpr int64_t kLiveOutBytes = 16;
llvm::Function* EmitFunction(const VPlan& plan, llvm::Module& module, llvm::StringRef name,
                             const EmitOptions& options = {});

}  // namespace vplan

#endif  // VPLAN_CODEGEN_CODEGEN_H_
