// Runs LLVM's pass managers. Its implementation also holds the methods of
// `Vectorizer` that need PassBuilder.h, which is slow to compile.

#ifndef DRIVER_LLVM_PASS_BUILDER_H_
#define DRIVER_LLVM_PASS_BUILDER_H_

#include <functional>

#include "driver/llvm/pipeline_flags.h"
#include "driver/llvm/vectorizer.h"

namespace vplan {

// The result lives as long as the callable and its copies.
using ChooseVectorizer = std::function<const Vectorizer&(const llvm::Function&)>;

// As Vectorizer::AddTo, where functions may differ in their options.
void AddVectorizers(llvm::PassBuilder& builder, ChooseVectorizer choose);

// Runs the pipeline that clang would, with `vectorizer` in it; or, if `pipeline_flags`
// has no level, that alone.
void OptimizeModule(llvm::Module& module, llvm::TargetMachine& machine,
                    const PipelineFlags& pipeline_flags, const Vectorizer& vectorizer);

}  // namespace vplan

#endif  // DRIVER_LLVM_PASS_BUILDER_H_
