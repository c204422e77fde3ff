#include "driver/tuning.h"

#include "llvm/ADT/StringRef.h"

namespace vplan {
namespace {

// `suffix` is what follows "-O".
char LevelOf(llvm::StringRef suffix) {
  if (suffix.empty() || suffix == "g") return '1';
  return suffix.size() == 1 && llvm::StringRef("012sz").contains(suffix[0]) ? suffix[0] : '3';
}

}  // namespace

Tuning ReadTuning(llvm::ArrayRef<std::string> clang_flags) {
  Tuning tuning;
  std::optional<bool> unroll;
  std::optional<bool> slp;
  for (llvm::StringRef flag : clang_flags) {
    if (flag.consume_front("-O")) {
      tuning.level = LevelOf(flag);
    } else if (flag.consume_front("-fveclib=")) {
      tuning.vector_library = flag.str();
    } else if (flag == "-funroll-loops" || flag == "-fno-unroll-loops") {
      unroll = flag == "-funroll-loops";
    } else if (flag == "-fslp-vectorize" || flag == "-fno-slp-vectorize") {
      slp = flag == "-fslp-vectorize";
    }
  }
  tuning.unroll = unroll.value_or(tuning.level != '1');
  tuning.slp = slp.value_or(tuning.level != '1');
  return tuning;
}

}  // namespace vplan
