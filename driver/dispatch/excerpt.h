#ifndef DRIVER_DISPATCH_EXCERPT_H_
#define DRIVER_DISPATCH_EXCERPT_H_

#include <memory>
#include <optional>
#include <vector>

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/IRBuilder.h"
#include "vplan/ir/refusal.h"

namespace vplan {

// A part of a function that a call to a copy of it can stand for: all of the function, or one nest.
// The part itself stays where it is, as the fallback.
class Excerpt {
 public:
  virtual ~Excerpt() = default;

  // A new local function that does what the excerpt does. The excerpt's own function stays as it
  // is.
  virtual llvm::Function* Copy(const llvm::Twine& suffix) = 0;

  // The operations that it takes to call a copy, and to come back.
  virtual unsigned CallCost() const = 0;

  // Puts a new block before the excerpt, which does nothing but branch to it. This leaves the
  // analyses stale, and no copy can be made afterwards.
  virtual llvm::BranchInst* AddEntrance() = 0;

  // Ends a block that the entrance dominates: it calls `copy`, and goes where the excerpt would.
  virtual void EmitCall(llvm::Function& copy, llvm::IRBuilderBase& builder) = 0;
};

// Why the function as a whole cannot be an excerpt, beside what its blocks hold.
std::optional<Refusal> WhyNoExcerpt(const llvm::Function& function);

std::unique_ptr<Excerpt> WholeFunction(llvm::Function& function);

// Erases a copy that nothing calls.
void Discard(llvm::Function& copy, llvm::FunctionAnalysisManager& analyses);

}  // namespace vplan

#endif  // DRIVER_DISPATCH_EXCERPT_H_
