// Turns the command that a build runs, with whichever compiler, into flags with
// which clang reads the same source and writes nothing into the build.

#ifndef DRIVER_OPT_COMPILER_COMMAND_H_
#define DRIVER_OPT_COMPILER_COMMAND_H_

#include <string>
#include <vector>

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

namespace vplan {

struct Compilation {
  std::string directory;  // Absolute, as the file is.
  std::string file;
  // Without the compiler, the inputs, and the flags that say what to write where.
  std::vector<std::string> flags;
  std::string options;  // Those that the command gives VPlan.
  std::string output;   // Absolute.
  // Why a build that uses VPlan may lack what the report promises; or empty.
  std::string caveat;
};

// `words` are not empty. Response files are read now.
Compilation ReadCommand(llvm::ArrayRef<std::string> words, std::string directory, std::string file);

// Removes and returns the flags that clang blames in `errors`, as it does some
// of GCC's. Those that choose the processor stay: a report on another one would
// mislead.
std::vector<std::string> TakeRejectedFlags(std::vector<std::string>& flags, llvm::StringRef errors);

}  // namespace vplan

#endif  // DRIVER_OPT_COMPILER_COMMAND_H_
