// Versions of a function's loops for richer processors, one of which is chosen at run time.
//
//                                   if (rank >= v4) f.x86_64_v4(a, n);
//   for (i < n) a[i] = ...    =>    else if (rank >= v3) f.x86_64_v3(a, n);
//                                   else for (i < n) a[i] = ...
//
// A version is an ordinary function with more features, which the vectorizer takes like any other.
// So is a *trial*: a copy that is vectorized only to learn what it gains and how large it gets.

#ifndef DRIVER_DISPATCH_DISPATCH_H_
#define DRIVER_DISPATCH_DISPATCH_H_

#include <vector>

#include "driver/common/loop_report.h"
#include "driver/common/options.h"
#include "llvm/IR/PassManager.h"

namespace llvm {
class Loop;
}  // namespace llvm

namespace vplan {

// Vectorizes a function, and tells nobody but the caller.
using RunTrial = llvm::function_ref<std::vector<LoopReport>(llvm::Function&)>;

// Makes `function` call the versions that pay, and returns those, not yet vectorized.
// `analyses` is kept up to date.
std::vector<llvm::Function*> AddVersions(llvm::Function& function,
                                         llvm::FunctionAnalysisManager& analyses,
                                         const Options& options, bool before_link, RunTrial trial);

// Keeps LLVM from unrolling the scalar loops that stand behind the vector loops of a version.
void KeepRemaindersRolled(llvm::Function& version);

// The name of the level that `function` is a version for, or nothing.
llvm::StringRef LevelOfVersion(const llvm::Function& function);

// Why `AddVersions` gave this loop none, or nothing.
llvm::StringRef WhyNoVersion(const llvm::Loop& loop);

}  // namespace vplan

#endif  // DRIVER_DISPATCH_DISPATCH_H_
