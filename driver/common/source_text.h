// Quotes expressions from C and C++ source, given no more than a debug
// location. Columns count bytes from 1. The result is empty where the text does
// not look as expected.

#ifndef DRIVER_COMMON_SOURCE_TEXT_H_
#define DRIVER_COMMON_SOURCE_TEXT_H_

#include <memory>
#include <vector>

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/MemoryBuffer.h"

namespace vplan {

// What a load or store accesses. clang places one at the start of its operand,
// at the name of its member, or at its assignment or increment operator.
llvm::StringRef AccessAt(llvm::StringRef line, unsigned column);

// What the statement that holds `column` assigns to.
llvm::StringRef AssignedAt(llvm::StringRef line, unsigned column);

// The variable that the `for` statement at `column` starts by setting.
llvm::StringRef IndexAt(llvm::StringRef line, unsigned column);

// The accesses to memory that `code` stores to, or else loads from, each once and in order.
std::vector<llvm::StringRef> AccessesIn(llvm::StringRef code, bool stores);

// Reads each file once.
class SourceFiles {
 public:
  // Empty if there is no such file or line.
  llvm::StringRef Line(llvm::StringRef path, unsigned number);
  llvm::ArrayRef<llvm::StringRef> Lines(llvm::StringRef path);

 private:
  struct File {
    std::unique_ptr<llvm::MemoryBuffer> buffer;
    std::vector<llvm::StringRef> lines;
  };

  llvm::StringMap<File> files_;
};

}  // namespace vplan

#endif  // DRIVER_COMMON_SOURCE_TEXT_H_
