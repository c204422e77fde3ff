// Where a loop lies in the source, and how to know it again.

#ifndef DRIVER_COMMON_LOOP_POSITION_H_
#define DRIVER_COMMON_LOOP_POSITION_H_

#include <string>

#include "driver/common/loop_report.h"
#include "driver/common/source_text.h"

namespace llvm {
class DILocation;
class Loop;
}  // namespace llvm

namespace vplan {

LoopPosition PositionOf(const llvm::Loop& loop);
// Fills in where it is in the source. `start` may be null.
void Locate(LoopPosition& position, const llvm::DILocation* start, unsigned last_line = 0);

// Whether the user is unlikely to own the file: it is a header of the system or of the compiler.
bool IsLibraryFile(llvm::StringRef path);

std::string PathOf(const llvm::DILocation& location);

// `location`, or the call from the user's code that leads to it if it lies in a library.
const llvm::DILocation* InUserCode(const llvm::DILocation* location);

// A hash of the loop's text without its spaces. Empty if the file cannot be read.
std::string FingerprintOf(const LoopPosition& position, SourceFiles& sources);

// Names one copy of a loop from build to build. It survives a move of the project, and of a
// function within its file, but no change to the loop.
std::string IdOf(const LoopPosition& position, SourceFiles& sources);

}  // namespace vplan

#endif  // DRIVER_COMMON_LOOP_POSITION_H_
