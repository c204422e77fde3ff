#ifndef DRIVER_LLVM_SLP_RIVAL_H_
#define DRIVER_LLVM_SLP_RIVAL_H_

#include "llvm/IR/PassManager.h"
#include "vplan/ir/plan.h"

namespace vplan {

// Whether LLVM's SLP vectorizer, which runs later, makes code of `imported` that is about as short
// as that of `chosen`. Both are plans of one block of `function`, with no guard, mask or loop.
bool SlpDoesAsWell(const VPlan& imported, const VPlan& chosen, llvm::Function& function,
                   llvm::FunctionAnalysisManager& analyses, unsigned vector_bits);

}  // namespace vplan

#endif  // DRIVER_LLVM_SLP_RIVAL_H_
