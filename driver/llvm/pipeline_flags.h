#ifndef DRIVER_LLVM_PIPELINE_FLAGS_H_
#define DRIVER_LLVM_PIPELINE_FLAGS_H_

#include <optional>
#include <string>

#include "llvm/ADT/ArrayRef.h"

namespace vplan {

// What clang's flags say about its pipeline, and leave no mark of in the IR.
struct PipelineFlags {
  std::optional<char> level;  // One of "0123sz", if a flag names one.
  bool unroll = true;
  bool slp = true;
  std::string vector_library;  // As -fveclib spells it.
};

PipelineFlags ReadPipelineFlags(llvm::ArrayRef<std::string> clang_flags);

}  // namespace vplan

#endif  // DRIVER_LLVM_PIPELINE_FLAGS_H_
