#ifndef VPLAN_FRONTEND_DETOURS_H_
#define VPLAN_FRONTEND_DETOURS_H_

#include "llvm/ADT/SmallVector.h"
#include "llvm/IR/PassManager.h"

namespace llvm {
class BasicBlock;
class Loop;
}  // namespace llvm

namespace vplan {

// Where several blocks move one cursor in memory, all but the most frequent of them. A plan could
// hold those too, but the cursor would then step unevenly.
//
//   if (c == '"') *out->end++ = '\\';    // A detour.
//   *out->end++ = c;
llvm::SmallVector<const llvm::BasicBlock*> DetoursOf(const llvm::Loop& loop,
                                                     llvm::FunctionAnalysisManager& analyses);

}  // namespace vplan

#endif  // VPLAN_FRONTEND_DETOURS_H_
