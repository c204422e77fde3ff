// Runs LLVM's pass managers. Its implementation also holds the methods of
// `Vectorizer` that need PassBuilder.h, which is slow to compile.

#ifndef DRIVER_PASS_BUILDER_H_
#define DRIVER_PASS_BUILDER_H_

#include "driver/tuning.h"
#include "driver/vectorizer.h"

namespace vplan {

// Runs the pipeline that clang would, with `vectorizer` in it; or, if `tuning`
// has no level, that alone.
void OptimizeModule(llvm::Module& module, llvm::TargetMachine& machine, const Tuning& tuning,
                    const Vectorizer& vectorizer);

}  // namespace vplan

#endif  // DRIVER_PASS_BUILDER_H_
