#include "driver/llvm/pipeline_flags.h"

#include "llvm/ADT/StringRef.h"

namespace vplan {
namespace {

// `suffix` is what follows "-O".
char LevelOf(llvm::StringRef suffix) {
  if (suffix.empty() || suffix == "g") return '1';
  return suffix.size() == 1 && llvm::StringRef("012sz").contains(suffix[0]) ? suffix[0] : '3';
}

}  // namespace

PipelineFlags ReadPipelineFlags(llvm::ArrayRef<std::string> clang_flags) {
  PipelineFlags pipeline_flags;
  std::optional<bool> unroll;
  std::optional<bool> slp;
  for (llvm::StringRef flag : clang_flags) {
    if (flag.consume_front("-O")) {
      pipeline_flags.level = LevelOf(flag);
    } else if (flag.consume_front("-fveclib=")) {
      pipeline_flags.vector_library = flag.str();
    } else if (flag == "-funroll-loops" || flag == "-fno-unroll-loops") {
      unroll = flag == "-funroll-loops";
    } else if (flag == "-fslp-vectorize" || flag == "-fno-slp-vectorize") {
      slp = flag == "-fslp-vectorize";
    }
  }
  pipeline_flags.unroll = unroll.value_or(pipeline_flags.level != '1');
  pipeline_flags.slp = slp.value_or(pipeline_flags.level != '1');
  return pipeline_flags;
}

}  // namespace vplan
