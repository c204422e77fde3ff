// LLVM's code generators, by name.

#ifndef DRIVER_LLVM_MACHINE_H_
#define DRIVER_LLVM_MACHINE_H_

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "vplan/ir/plan.h"
#include "vplan/target/target.h"

namespace llvm {
class Function;
class Module;
class TargetMachine;
}  // namespace llvm

namespace vplan {

// An empty triple stands for the host's, an empty `cpu` for the least of that
// architecture, and "native" for the host's. Functions that name a processor of
// their own keep it.
absl::StatusOr<std::unique_ptr<llvm::TargetMachine>> CreateMachine(llvm::StringRef triple,
                                                                   llvm::StringRef cpu = "");

// Gives IR what it leaves unsaid about its target. A plan learns of its
// processor from there.
void CompleteTarget(llvm::Module& module, const llvm::TargetMachine& machine);
void CompleteTarget(llvm::Function& function, const llvm::TargetMachine& machine);

// The target that a plan names, without any IR; `FakeTarget` if it has no
// triple.
absl::StatusOr<std::unique_ptr<Target>> CreatePlanTarget(const PlanInfo& info,
                                                         llvm::LLVMContext& context);

absl::StatusOr<std::string> EmitAssembly(llvm::Module& module, llvm::TargetMachine& machine);

}  // namespace vplan

#endif  // DRIVER_LLVM_MACHINE_H_
