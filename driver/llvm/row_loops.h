#ifndef DRIVER_LLVM_ROW_LOOPS_H_
#define DRIVER_LLVM_ROW_LOOPS_H_

#include "llvm/IR/PassManager.h"

namespace vplan {

// Chooses the code for a row once, before the loop over the rows. Each length that a plan has code
// for gets a loop with only the way through that code:
//
//   for each row:                        switch (width)
//     if (width == 8 && guards) A   =>     case 8: for each row: if (guards) A, else go on below
//     else B                             for each row that is left: B
//
// The loop around a plan is not part of the plan, so this works on the emitted IR. `analyses` must
// be up to date, and stays so.
void AddRowLoops(llvm::Function& function, llvm::FunctionAnalysisManager& analyses);

}  // namespace vplan

#endif  // DRIVER_LLVM_ROW_LOOPS_H_
