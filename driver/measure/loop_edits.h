#ifndef DRIVER_MEASURE_LOOP_EDITS_H_
#define DRIVER_MEASURE_LOOP_EDITS_H_

#include <string>
#include <vector>

#include "driver/measure/source_file.h"

namespace vplan {

struct Edit {
  std::string title;
  std::string promise;
  std::vector<Replacement> replacements;  // Empty if the loop has no use for it.
};

struct LoopEdits {
  Edit wider_index;
  Edit local_copies;
  Edit restrict_pointers;
  Edit reorder;
  Edit assume_safety;
};

// The edits that may help the loop at `offset` of `file`. `syntax` is what clang's `-ast-dump=json`
// prints of its function. There are none for a loop in a macro.
LoopEdits ProposeEdits(const SourceFile& file, size_t offset, llvm::StringRef syntax, bool is_cxx);

}  // namespace vplan

#endif  // DRIVER_MEASURE_LOOP_EDITS_H_
