// Under link-time optimization a loop is vectorized once, in the linker, where it has been inlined
// into its callers and its callees into it.

#ifndef DRIVER_LLVM_LINK_TIME_H_
#define DRIVER_LLVM_LINK_TIME_H_

namespace llvm {
class PassBuilder;
}  // namespace llvm

namespace vplan {

// Makes the pipelines that precede a link leave their loops as they are, and mark the module. A
// link that generates code for a module with the mark warns that VPlan did not run.
void LeaveLoopsToLink(llvm::PassBuilder& builder);

// Makes the pipelines that have a vectorizer remove the mark.
void TakeLoopsInLink(llvm::PassBuilder& builder);

}  // namespace vplan

#endif  // DRIVER_LLVM_LINK_TIME_H_
