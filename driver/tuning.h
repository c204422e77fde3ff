#ifndef DRIVER_TUNING_H_
#define DRIVER_TUNING_H_

#include <optional>
#include <string>

#include "llvm/ADT/ArrayRef.h"

namespace vplan {

// What clang's flags say about its pipeline, and leave no mark of in the IR.
struct Tuning {
  std::optional<char> level;  // One of "0123sz", if a flag names one.
  bool unroll = true;
  bool slp = true;
  std::string vector_library;  // As -fveclib spells it.
};

Tuning ReadTuning(llvm::ArrayRef<std::string> clang_flags);

}  // namespace vplan

#endif  // DRIVER_TUNING_H_
